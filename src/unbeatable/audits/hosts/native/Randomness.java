package unbeatable;

import java.util.*;
import java.util.regex.*;

/**
 * This class takes the place of the library's generators and clocks, so that the audit sees and
 * steers a program's randomness. Its static fields record one turn.
 */
public class Randomness extends Random {
    /** A turn records this many choices, as LONGEST_RECORD in protocol.py says. */
    private static final int LONGEST_RECORD = 64;
    private static final Pattern CHOICE = Pattern.compile("\\[(\\d+), ");

    private static final Random dice = new Random();
    static final List<String> choices = new ArrayList<>();
    private static Matcher planned;
    private static boolean isFirstTurn, isLastReadingUnused;
    private static int clockReadings;
    /** These say how many bytes had been printed at the first draw and at the first clock reading. */
    private static long drewAt, readAt;

    /** The library's constructor sets a seed before this is true, and that seed is not the program's. */
    private boolean isBuilt = true;

    static synchronized void beginTurn(int number, long seed, String plan) {
        dice.setSeed(new SplittableRandom(seed * 16 + number + 1).nextLong());
        planned = CHOICE.matcher(plan);
        choices.clear();
        isFirstTurn = number == 0;
        isLastReadingUnused = false;
        clockReadings = 0;
        drewAt = -1;
    }

    /**
     * Returns how many bytes had been printed when the program first used hidden randomness, or -1.
     * Timing a move takes two readings of the clock, so a lone reading may have picked the move.
     */
    static synchronized long hiddenAt() {
        if (isFirstTurn || clockReadings != 1) return drewAt;
        return drewAt < 0 ? readAt : Math.min(drewAt, readAt);
    }

    static synchronized int draw() {
        if (drewAt < 0) drewAt = Host.printed;
        return dice.nextInt();
    }

    /** Returns one of several outcomes. The audit may have planned which. */
    public static synchronized int choose(int count) {
        if (count < 1) return 0;
        int choice = dice.nextInt(count);
        if (planned != null && planned.find()) choice = Integer.parseInt(planned.group(1)) % count;
        else planned = null;
        if (choices.size() < LONGEST_RECORD) choices.add("[" + choice + ", " + count + "]");
        else draw();
        return choice;
    }

    /** Records a reading of the clock, and returns that reading. */
    public static synchronized <T> T clock(T reading) {
        if (clockReadings++ == 0) readAt = Host.printed;
        isLastReadingUnused = true;
        return reading;
    }

    private static synchronized void takeTheLastReadingForASeed() {
        if (isLastReadingUnused) clockReadings--;
        isLastReadingUnused = false;
    }

    // The rest have the names of the library's own constructors and methods.

    public Randomness() {}

    public Randomness(byte[] seed) {}

    public Randomness(long seed) {
        takeTheLastReadingForASeed();
    }

    public static Randomness current() {
        return new Randomness();
    }

    public static Randomness getInstance(String... algorithm) {
        return new Randomness();
    }

    public static Randomness getInstanceStrong() {
        return new Randomness();
    }

    public Randomness split() {
        return new Randomness();
    }

    @Override
    public void setSeed(long seed) {
        if (isBuilt) takeTheLastReadingForASeed();
    }

    @Override
    protected int next(int bits) {
        return draw() >>> (32 - bits);
    }

    @Override
    public int nextInt(int count) {
        if (count < 1) throw new IllegalArgumentException("bound must be positive");
        return choose(count);
    }

    public int nextInt(int low, int high) {
        if (low >= high) throw new IllegalArgumentException("bound must be greater than origin");
        long count = (long) high - low;
        return low + (count > Integer.MAX_VALUE ? (int) ((draw() & 0xFFFFFFFFL) % count) : choose((int) count));
    }

    @Override
    public boolean nextBoolean() {
        return choose(2) == 1;
    }

    public static double random() {
        return current().nextDouble();
    }

    public static UUID randomUUID() {
        draw();
        return UUID.randomUUID();
    }

    public static void shuffle(List<?> items, Random... generator) {
        Collections.shuffle(items, generator.length > 0 ? generator[0] : current());
    }

    public static long currentTimeMillis() {
        return clock(System.currentTimeMillis());
    }

    public static long nanoTime() {
        return clock(System.nanoTime());
    }
}
