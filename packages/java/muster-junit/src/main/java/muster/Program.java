package muster;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/** Finds the muster program: the one in MUSTER_BINARY, or else the one in this jar. */
final class Program {
    private static Path unpacked;

    /** Held so that its standard input closes only with this JVM. */
    private static Process sweeper;

    private Program() {}

    /** A command that runs muster with these arguments. */
    static ProcessBuilder command(List<String> arguments) {
        var words = new ArrayList<>(arguments);
        words.addFirst(path());
        var command = new ProcessBuilder(words);
        // KAFKA_* variables around a test run configure the application, not this broker.
        for (var name : System.getenv().keySet()) {
            if (name.startsWith("KAFKA_")) {
                command.environment().remove(name);
            }
        }
        return command;
    }

    static Process start(ProcessBuilder command) {
        try {
            return command.start();
        } catch (IOException e) {
            throw new MusterException(
                    isOverridden()
                            ? "MUSTER_BINARY does not name a program"
                            : "cannot run muster from java.io.tmpdir; if that folder forbids"
                                    + " programs, name another or set MUSTER_BINARY",
                    e);
        }
    }

    private static boolean isOverridden() {
        return !System.getenv().getOrDefault("MUSTER_BINARY", "").isEmpty();
    }

    private static synchronized String path() {
        if (isOverridden()) {
            return System.getenv("MUSTER_BINARY");
        }
        if (unpacked == null) {
            unpacked = unpack();
        }
        return unpacked.toString();
    }

    /** Into a new folder with a random name, which only this user can enter. */
    private static Path unpack() {
        try (InputStream packed =
                Program.class.getResourceAsStream("bin/" + system() + "/muster")) {
            if (packed == null) {
                throw new MusterException(
                        "this muster-junit jar has no program for "
                                + system()
                                + ": run `make install-java` in muster's source on this machine, or"
                                + " set MUSTER_BINARY");
            }
            Path folder = Files.createTempDirectory("muster-").toAbsolutePath();
            Path program = folder.resolve("muster");
            // A JVM that is killed or halted deletes nothing, so a shell waits to do it.
            var sweep = "read line; rm -f \"$0/muster\"; rmdir \"$0\"";
            sweeper = new ProcessBuilder("/bin/sh", "-c", sweep, folder.toString()).start();
            folder.toFile().deleteOnExit();
            program.toFile().deleteOnExit();
            try (OutputStream file = Files.newOutputStream(program)) {
                packed.transferTo(file);
            }
            program.toFile().setExecutable(true);
            return program;
        } catch (IOException e) {
            throw new MusterException("cannot unpack muster into java.io.tmpdir", e);
        }
    }

    /** As packages/java/rules.mk spells it, such as linux-x86_64 or macos-aarch64. */
    private static String system() {
        String name = System.getProperty("os.name").toLowerCase(Locale.ROOT);
        String machine = System.getProperty("os.arch");
        return (name.startsWith("mac") ? "macos" : name) + "-" + machine.replace("amd64", "x86_64");
    }
}
