package grader;

import java.io.FileOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.management.ManagementFactory;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * Writes a line of JSON for each test. The arguments are REPORT CLASS... -- TEST... With no TEST,
 * every test is wanted.
 */
final class Report {
    private static final int MAX_TEXT = 8000;

    final List<String> classes;
    final Set<String> wanted;
    private final FileOutputStream file;
    private long cpuStart;
    private long wallStart;

    Report(String[] arguments) throws IOException {
        List<String> all = Arrays.asList(arguments);
        classes = all.subList(1, all.indexOf("--"));
        wanted = new HashSet<>(all.subList(all.indexOf("--") + 1, all.size()));
        file = new FileOutputStream(arguments[0], true);
        Files.delete(Paths.get(arguments[0]));
        start();
    }

    /** The name of a class in a test's name: without its package, and with / before an inner one. */
    static String nameOf(String className) {
        return className.substring(className.lastIndexOf('.') + 1).replace('$', '/');
    }

    boolean wants(String name) {
        return wanted.isEmpty() || wanted.contains(name);
    }

    void start() {
        cpuStart = cpuTime();
        wallStart = System.nanoTime();
    }

    /** The compiler's and the collector's threads are left out. */
    private static long cpuTime() {
        return ManagementFactory.getThreadMXBean().getCurrentThreadCpuTime();
    }

    /** A test passed if it was not skipped and there is no error. Title and error may be null. */
    void result(String name, String title, boolean isSkipped, Throwable error) {
        boolean isAssertion = error instanceof AssertionError;
        String failure = isAssertion ? "failed" : "error";
        String status = isSkipped ? "skipped" : error == null ? "passed" : failure;
        boolean hasText = error != null && error.getMessage() != null;
        String message = error == null ? "" : isAssertion && hasText ? error.getMessage() : error.toString();
        Throwable root = error;
        for (int depth = 0; root != null && root.getCause() != null && depth < 10; depth++) {
            root = root.getCause();
            message += "\nCaused by " + root;
        }
        send("{\"result\":{\"name\":" + quoted(name)
                + ",\"title\":" + (title == null ? "null" : quoted(title))
                + ",\"status\":\"" + status + "\",\"message\":" + quoted(message)
                + ",\"frames\":[" + (root == null ? "" : frames(root)) + "]"
                + ",\"cpu_ms\":" + Math.max(0, cpuTime() - cpuStart) / 1e6
                + ",\"wall_ms\":" + (System.nanoTime() - wallStart) / 1e6 + "}}");
    }

    /** Ends the process, which a thread that a test has left running would keep alive. */
    void finish() {
        send("{\"done\":true}");
        System.out.flush();
        Runtime.getRuntime().halt(0);
    }

    private static String frames(Throwable error) {
        List<String> frames = new ArrayList<>();
        for (StackTraceElement frame : error.getStackTrace()) {
            boolean isLibrary = frame.getClassName().matches("(java|javax|jdk|sun|junit|grader|org\\.junit)\\..*");
            if (!isLibrary && frame.getFileName() != null && frame.getLineNumber() > 0 && frames.size() < 40) {
                frames.add(0, "[" + quoted(frame.getFileName()) + "," + frame.getLineNumber() + "]");
            }
        }
        return String.join(",", frames);
    }

    private static String quoted(String text) {
        StringBuilder json = new StringBuilder("\"");
        for (char c : text.substring(0, Math.min(text.length(), MAX_TEXT)).toCharArray()) {
            json.append(c < ' ' || c == '"' || c == '\\' ? String.format("\\u%04x", (int) c) : c);
        }
        return json.append('"').toString();
    }

    private void send(String line) {
        try {
            file.write((line + "\n").getBytes(StandardCharsets.UTF_8));
        } catch (IOException error) {
            throw new UncheckedIOException(error);
        }
    }
}
