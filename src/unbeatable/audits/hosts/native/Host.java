package unbeatable;

import java.io.*;
import java.lang.reflect.*;
import java.net.*;
import java.nio.charset.StandardCharsets;
import java.util.*;
import java.util.regex.*;

/**
 * The host of a Java console game, as screen.py describes one. A game is started again in a new
 * class loader, which is far quicker than in a new virtual machine.
 *
 * <p>The program is compiled from a copy whose calls to exit, to sleep and for chance come here.
 */
public final class Host {
    private static final int KEPT_CHARACTERS = 6_000, FLOOD = 30_000_000, LONGEST_RECORD = 64;
    private static final Pattern TURN =
            Pattern.compile("\\{\"keys\": \\[(.*?)\\], \"choices\": (.*?)\"seed\": (-?\\d+).*?\\}");
    private static final Pattern CHOICE = Pattern.compile("\\[(\\d+), ");
    private static final Pattern KEY = Pattern.compile("\"([^\"]*)\"");

    private static final BufferedReader requests = new BufferedReader(new InputStreamReader(System.in));
    private static final PrintStream screens = System.out;

    private static final List<MatchResult> wanted = new ArrayList<>();
    private static final List<String> played = new ArrayList<>();
    private static final Deque<String> keys = new ArrayDeque<>();
    private static final ByteArrayOutputStream text = new ByteArrayOutputStream();
    private static final Random dice = new Random();
    private static final List<String> choices = new ArrayList<>();
    private static Matcher planned;
    private static long printed, began;
    private static boolean drew;
    private static Leave leaving;

    /** Takes us out of the program. With no end, that is to start it again. */
    private static final class Leave extends Error {
        final String end;

        Leave(String end) {
            this.end = end;
        }
    }

    /** The arguments are the folder of the program's classes, and the name of its main one. */
    public static void main(String[] arguments) throws Exception {
        URL[] classes = {new File(arguments[0]).toURI().toURL()};
        readRequest();
        while (true) {
            played.clear();
            leaving = null;
            System.setIn(new Keyboard());
            System.setOut(new PrintStream(new Display(), true, "UTF-8"));
            System.setErr(System.out);
            beginTurn();
            Throwable error = null;
            try (URLClassLoader loader = new URLClassLoader(classes, Host.class.getClassLoader())) {
                Method main = loader.loadClass(arguments[1]).getDeclaredMethod("main", String[].class);
                main.setAccessible(true);
                main.invoke(null, (Object) new String[0]);
            } catch (Throwable thrown) {
                error = thrown;
                while (error.getCause() != null) error = error.getCause();
            }
            if (leaving != null && leaving.end.isEmpty()) continue;
            show(leaving != null ? leaving.end : error == null ? "exit" : "crash", leaving == null ? error : null);
            readRequest();
        }
    }

    private static void readRequest() throws IOException {
        String line = requests.readLine();
        if (line == null) Runtime.getRuntime().halt(0);
        wanted.clear();
        for (Matcher turn = TURN.matcher(line); turn.find(); ) wanted.add(turn.toMatchResult());
    }

    private static void beginTurn() {
        MatchResult turn = wanted.get(played.size());
        played.add(turn.group());
        keys.clear();
        for (Matcher key = KEY.matcher(turn.group(1)); key.find(); ) keys.add(key.group(1));
        dice.setSeed(new SplittableRandom(Long.parseLong(turn.group(3)) * 16 + played.size()).nextLong());
        planned = CHOICE.matcher(turn.group(2));
        choices.clear();
        text.reset();
        printed = 0;
        drew = false;
        began = System.nanoTime();
    }

    private static String nextKey() throws IOException {
        if (leaving != null) throw leaving;
        while (keys.isEmpty()) {
            show("", null);
            if (played.size() == wanted.size()) readRequest();
            for (int turn = 0; turn < played.size(); turn++) {
                if (turn >= wanted.size() - 1 || !played.get(turn).equals(wanted.get(turn).group())) {
                    throw leaving = new Leave("");
                }
            }
            beginTurn();
        }
        text.write('\f');
        return keys.poll() + "\n";
    }

    private static void show(String end, Throwable error) throws IOException {
        StringJoiner traceback = new StringJoiner("\n");
        Deque<String> places = new ArrayDeque<>();
        for (StackTraceElement frame : error == null ? new StackTraceElement[0] : error.getStackTrace()) {
            String place = frame.getFileName() + ", line " + frame.getLineNumber() + ", in " + frame.getMethodName();
            boolean isOwn = !frame.getClassName().matches("(javax?|jdk|sun|unbeatable)\\..*");
            if (isOwn && places.size() < 6 && !places.contains(place)) places.push(place);
        }
        places.forEach(traceback::add);
        String all = text.toString("UTF-8");
        screens.println("{\"turn\": " + (played.size() - 1)
                + ", \"text\": " + quoted(all.substring(Math.max(0, all.length() - KEPT_CHARACTERS)))
                + ", \"choices\": " + choices
                + ", \"has_hidden_randomness\": " + drew
                + ", \"end\": " + quoted(end)
                + ", \"error\": " + quoted(error == null ? "" : error.toString().split("\n")[0])
                + ", \"traceback\": " + quoted(traceback.toString())
                + ", \"seconds\": " + (System.nanoTime() - began) / 1e9 + "}");
        screens.flush();
    }

    private static String quoted(String plain) {
        StringBuilder json = new StringBuilder("\"");
        for (char c : plain.toCharArray()) {
            if (c >= ' ' && c <= '~' && c != '"' && c != '\\') json.append(c);
            else json.append("\\u").append(Integer.toHexString(0x10000 | c).substring(1));
        }
        return json.append('"').toString();
    }

    /** Gives a line at a time, as a terminal does, so that several scanners can share it. */
    private static final class Keyboard extends InputStream {
        private InputStream line = new ByteArrayInputStream(new byte[0]);

        @Override
        public int read() throws IOException {
            byte[] one = new byte[1];
            read(one, 0, 1);
            return one[0] & 0xFF;
        }

        @Override
        public int read(byte[] buffer, int start, int length) throws IOException {
            if (line.available() == 0) line = new ByteArrayInputStream(nextKey().getBytes(StandardCharsets.UTF_8));
            return line.read(buffer, start, length);
        }
    }

    private static final class Display extends OutputStream {
        @Override
        public void write(int value) {
            write(new byte[] {(byte) value}, 0, 1);
        }

        @Override
        public void write(byte[] bytes, int start, int length) {
            if (leaving != null) throw leaving;
            if (text.size() > 100 * KEPT_CHARACTERS) {
                byte[] all = text.toByteArray();
                text.reset();
                text.write(all, all.length - 4 * KEPT_CHARACTERS, 4 * KEPT_CHARACTERS);
            }
            text.write(bytes, start, length);
            if ((printed += length) > FLOOD) throw leaving = new Leave("flood");
        }
    }

    // What the program calls in place of the library's own.

    public static void exit(int code) {
        throw leaving = new Leave("exit");
    }

    public static void sleep(long time) throws InterruptedException {}

    public static final class Console {
        public String readLine() {
            return new Scanner(System.in).nextLine();
        }

        public String readLine(String format, Object... values) {
            printf(format, values);
            return readLine();
        }

        public void printf(String format, Object... values) {
            System.out.printf(format, values);
        }
    }

    public static Console console() {
        return new Console();
    }

    /** One of so many outcomes, as the audit has planned it if it has. */
    public static int choose(int count) {
        int choice = dice.nextInt(count);
        if (planned != null && planned.find()) choice = Integer.parseInt(planned.group(1)) % count;
        else planned = null;
        if (choices.size() < LONGEST_RECORD) choices.add("[" + choice + ", " + count + "]");
        else drew = true;
        return choice;
    }

    public static Random generator(long... seed) {
        return new Random() {
            @Override
            protected int next(int bits) {
                if (!drew) text.write(1);
                drew = true;
                return dice.nextInt() >>> (32 - bits);
            }

            @Override
            public int nextInt(int count) {
                return count > 0 ? choose(count) : super.nextInt(count);
            }

            @Override
            public boolean nextBoolean() {
                return choose(2) == 1;
            }
        };
    }

    public static double random() {
        return generator().nextDouble();
    }

    public static void shuffle(List<?> items, Random... generator) {
        Collections.shuffle(items, generator.length > 0 ? generator[0] : generator());
    }
}
