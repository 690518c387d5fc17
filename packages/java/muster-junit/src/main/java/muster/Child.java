package muster;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.SECONDS;

import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;

/** A running muster process. Its standard input is a pipe that closes when this JVM ends. */
final class Child implements AutoCloseable {
    private static final int PATIENCE_SECONDS = 10;

    private final Process process;

    /** Already deleted, so nothing is left behind. Unlike a channel, it outlives an interrupt. */
    private final RandomAccessFile errors;

    private String lastErrors;

    Child(ProcessBuilder command) {
        try {
            Path path = Files.createTempFile("muster-", ".log");
            try {
                process = Program.start(command.redirectError(path.toFile()));
                errors = new RandomAccessFile(path.toFile(), "r");
            } finally {
                Files.delete(path);
            }
        } catch (IOException e) {
            throw new MusterException("cannot keep muster's log in java.io.tmpdir", e);
        }
    }

    /** The JSON that a broker prints once it is ready. Without that, throws what it said. */
    String readyLine() {
        try (var output = process.inputReader(UTF_8)) {
            String line = output.readLine();
            if (line == null) {
                throw failure();
            }
            if (!line.startsWith("{")) {
                throw new MusterException("muster did not start a broker, and said: " + line);
            }
            return line;
        } catch (IOException e) {
            throw new MusterException("cannot read muster's output", e);
        }
    }

    /** All of its output, once it has ended. If it failed, throws what it said. */
    String output() {
        try (var output = process.inputReader(UTF_8)) {
            String text = output.readAllAsString();
            if (awaitExit() != 0) {
                throw failure();
            }
            return text;
        } catch (IOException e) {
            throw new MusterException("cannot read muster's output", e);
        }
    }

    synchronized String errors() {
        if (lastErrors != null) {
            return lastErrors;
        }
        try {
            var text = new byte[Math.toIntExact(errors.length())];
            errors.seek(0);
            errors.readFully(text);
            return new String(text, UTF_8);
        } catch (IOException e) {
            throw new MusterException("cannot read muster's log", e);
        }
    }

    @Override
    public synchronized void close() {
        try (errors) {
            // A broker that stops by itself removes its files, such as a certificate on macOS.
            process.getOutputStream().close();
            process.onExit().completeOnTimeout(process, PATIENCE_SECONDS, SECONDS).join();
            process.destroyForcibly();
            awaitExit();
            lastErrors = errors();
        } catch (IOException e) {
            throw new MusterException("cannot close muster's log", e);
        }
    }

    private MusterException failure() {
        int status = awaitExit();
        return new MusterException("muster exited with " + status + ": " + errors().strip());
    }

    /** Waits even on an interrupted thread, as that of a test that timed out may be. */
    private int awaitExit() {
        return process.onExit().join().exitValue();
    }
}
