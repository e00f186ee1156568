package unbeatable;

import java.io.*;
import java.lang.reflect.*;
import java.net.*;
import java.nio.charset.StandardCharsets;
import java.util.*;
import java.util.regex.*;

/**
 * This class hosts a Java console game, and speaks the protocol in protocol.py. It starts each new
 * game in a new class loader, which is far quicker than starting a new virtual machine.
 *
 * <p>The program is compiled from a copy in which calls to exit and to sleep come here, and calls
 * for randomness go to {@link Randomness}.
 */
public final class Host {
    /** These two limits are the ones of the same names in protocol.py. */
    private static final int KEPT_CHARACTERS = 6_000, FLOOD = 30_000_000;
    private static final String WINDOW = "it opens a Java window, which the audit can't click";
    private static final Pattern TURN =
            Pattern.compile("\\{\"keys\": \\[(.*?)\\], \"choices\": (.*?)\"seed\": (-?\\d+).*?\\}");
    private static final Pattern KEY = Pattern.compile("\"([^\"]*)\"");

    private static final BufferedReader requests = new BufferedReader(new InputStreamReader(System.in));
    private static final PrintStream screens = System.out;

    private static final List<MatchResult> wanted = new ArrayList<>();
    private static final List<String> played = new ArrayList<>();
    private static final Deque<String> keys = new ArrayDeque<>();
    private static final ByteArrayOutputStream text = new ByteArrayOutputStream();
    /** The program has printed this many bytes in this turn. */
    static long printed;
    private static long began;
    private static volatile Leave leaving;
    /** The program last asked for a key on this thread, if it has asked at all. */
    private static volatile Thread reader;
    /** This is the first error that ended a thread other than the main one. */
    private static volatile Throwable backgroundError;
    private static volatile boolean opensAWindow, hasAWindowClass, readsArguments;

    /** Throwing this takes a thread out of the program. If its end is empty, a new game follows. */
    private static final class Leave extends Error {
        final String end;

        Leave(String end) {
            this.end = end;
        }
    }

    /** The arguments are the folder of the program's classes, and the name of its main class. */
    public static void main(String[] arguments) throws Exception {
        URL[] classes = {new File(arguments[0]).toURI().toURL()};
        Thread.setDefaultUncaughtExceptionHandler(Host::recordBackgroundError);
        readRequest();
        while (true) {
            played.clear();
            leaving = null;
            reader = null;
            backgroundError = null;
            opensAWindow = hasAWindowClass = readsArguments = false;
            System.setIn(new Keyboard());
            System.setOut(new PrintStream(new Display(), true, "UTF-8"));
            System.setErr(System.out);
            beginTurn();
            Set<Thread> earlier = threads();
            Throwable error = null;
            try (Loader loader = new Loader(classes)) {
                runMain(loader.loadClass(arguments[1]));
                awaitThreads(earlier);
                synchronized (Host.class) {
                    if (reader != Thread.currentThread() || opensAWindow) error = backgroundError;
                }
            } catch (Throwable thrown) {
                error = causeOf(thrown);
            }
            if (leaving != null && leaving.end.isEmpty()) continue;
            // A program may catch the error that a window raises here, and say nothing of it.
            opensAWindow |= hasAWindowClass && reader == null && error == null;
            show(leaving != null ? leaving.end : error == null ? "exit" : "crash", leaving == null ? error : null);
            readRequest();
        }
    }

    /** Runs a class's main method. Since Java 25, it need not be static or take arguments. */
    private static void runMain(Class<?> program) throws ReflectiveOperationException {
        Method main;
        try {
            main = program.getDeclaredMethod("main", String[].class);
        } catch (NoSuchMethodException absent) {
            main = program.getDeclaredMethod("main");
        }
        main.setAccessible(true);
        Object instance = null;
        if (!Modifier.isStatic(main.getModifiers())) {
            Constructor<?> constructor = program.getDeclaredConstructor();
            constructor.setAccessible(true);
            instance = constructor.newInstance();
        }
        main.invoke(instance, main.getParameterCount() == 0 ? new Object[0] : new Object[] {new String[0]});
    }

    private static Set<Thread> threads() {
        Thread[] all = new Thread[Thread.activeCount() + 16];
        return new HashSet<>(Arrays.asList(all).subList(0, Thread.enumerate(all)));
    }

    /**
     * Waits for the threads that the program has started, since one may play the game or open a
     * window. If the game was played on the main thread, only the thread of windows matters.
     */
    private static void awaitThreads(Set<Thread> earlier) throws InterruptedException {
        for (boolean hasWaited = true; hasWaited; ) {
            hasWaited = false;
            for (Thread thread : threads()) {
                boolean matters = reader != Thread.currentThread() || thread.getName().startsWith("AWT-EventQueue");
                if (leaving != null || opensAWindow) return;
                if (!matters || thread.isDaemon() || earlier.contains(thread)) continue;
                thread.join(5);
                hasWaited = true;
            }
        }
    }

    private static void recordBackgroundError(Thread thread, Throwable thrown) {
        synchronized (Host.class) {
            Throwable cause = causeOf(thrown);
            if (backgroundError == null && !(cause instanceof Leave)) backgroundError = cause;
        }
    }

    /** Returns the error that began a chain of errors, and notices if a window caused it. */
    private static Throwable causeOf(Throwable error) {
        while (error.getCause() != null) error = error.getCause();
        opensAWindow |= error.getClass().getName().equals("java.awt.HeadlessException");
        for (StackTraceElement frame : error.getStackTrace()) {
            opensAWindow |= frame.getClassName().matches("(com\\.sun\\.)?(javafx|glass)\\..*");
        }
        return error;
    }

    /** This loads the program's classes, and notices some of the library's classes that they use. */
    private static final class Loader extends URLClassLoader {
        Loader(URL[] classes) {
            super(classes, Host.class.getClassLoader());
        }

        @Override
        protected Class<?> loadClass(String name, boolean resolves) throws ClassNotFoundException {
            if (name.equals("javafx.application.Application")) {  // JavaFX has no headless mode.
                opensAWindow = true;
                throw leaving = new Leave("exit");
            }
            hasAWindowClass |= name.equals("javax.swing.JFrame") || name.equals("java.awt.Frame");
            if (name.equals("java.util.random.RandomGeneratorFactory")) Randomness.draw();
            return super.loadClass(name, resolves);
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
        Randomness.beginTurn(played.size() - 1, Long.parseLong(turn.group(3)), turn.group(2));
        text.reset();
        printed = 0;
        began = System.nanoTime();
    }

    private static String nextKey() throws IOException {
        if (leaving != null) throw leaving;
        reader = Thread.currentThread();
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
        printed++;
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
        String all = textOfTheTurn();
        boolean isStoppedByAWindow = !end.isEmpty() && (opensAWindow || all.contains("java.awt.HeadlessException"));
        // The program may have passed its arguments on, under a name that was not rewritten.
        readsArguments |= error instanceof ArrayIndexOutOfBoundsException && reader == null
                && String.valueOf(error.getMessage()).endsWith("for length 0");
        screens.println("{\"turn\": " + (played.size() - 1)
                + ", \"text\": " + quoted(all.substring(Math.max(0, all.length() - KEPT_CHARACTERS)))
                + ", \"choices\": " + Randomness.choices
                + ", \"has_hidden_randomness\": " + (Randomness.hiddenAt() >= 0)
                + ", \"obstacle\": " + quoted(isStoppedByAWindow ? WINDOW : "")
                + ", \"reads_arguments\": " + readsArguments
                + ", \"end\": " + quoted(end)
                + ", \"error\": " + quoted(error == null ? "" : error.toString().split("\n")[0])
                + ", \"traceback\": " + quoted(traceback.toString())
                + ", \"seconds\": " + (System.nanoTime() - began) / 1e9 + "}");
        screens.flush();
    }

    /** Returns the kept text, with the character 1 (DREW) where randomness was first hidden. */
    private static String textOfTheTurn() {
        byte[] all = text.toByteArray();
        long hiddenAt = Randomness.hiddenAt();
        if (hiddenAt < 0) return new String(all, StandardCharsets.UTF_8);
        int at = (int) Math.min(all.length, Math.max(0, all.length - (printed - hiddenAt)));
        return new String(all, 0, at, StandardCharsets.UTF_8) + '\1'
                + new String(all, at, all.length - at, StandardCharsets.UTF_8);
    }

    private static String quoted(String plain) {
        StringBuilder json = new StringBuilder("\"");
        for (char c : plain.toCharArray()) {
            if (c >= ' ' && c <= '~' && c != '"' && c != '\\') json.append(c);
            else json.append("\\u").append(Integer.toHexString(0x10000 | c).substring(1));
        }
        return json.append('"').toString();
    }

    /** This stream gives one line at a time, as a terminal does, so several scanners can share it. */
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

    // The rewritten program calls the methods below.

    /** Records that the program has looked at its arguments, and returns them. */
    public static <T> T arguments(T arguments) {
        readsArguments = true;
        return arguments;
    }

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
}
