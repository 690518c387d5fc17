package muster;

import java.time.Duration;
import java.util.Map;

/**
 * A rule that makes requests fail: {@code
 * Fault.error("NOT_COORDINATOR").api("OffsetCommit").count(1)}.
 */
public final class Fault extends Parameters {
    private Fault(Map<String, Object> values) {
        super(values);
    }

    /** The request is not applied, and gets the Kafka error of this name. */
    public static Fault error(String name) {
        return new Fault(Map.of("error", name));
    }

    /** The request is applied after the delay. */
    public static Fault delay(Duration delay) {
        return new Fault(Map.of("delay_ms", delay.toMillis()));
    }

    /** The request is not applied, and its connection closes. */
    public static Fault disconnect() {
        return new Fault(Map.of("action", "disconnect"));
    }

    /** The request is applied, and its connection closes. */
    public static Fault loseReply() {
        return new Fault(Map.of("action", "lose_reply"));
    }

    /** Nothing more is answered on the connection, which closes when the rule is deleted. */
    public static Fault silence() {
        return new Fault(Map.of("action", "silence"));
    }

    /** Only this API, such as Produce. */
    public Fault api(String name) {
        return new Fault(with("api", name));
    }

    /** Only this client.id. */
    public Fault client(String id) {
        return new Fault(with("client", id));
    }

    public Fault group(String id) {
        return new Fault(with("group", id));
    }

    public Fault topic(String name) {
        return new Fault(with("topic", name));
    }

    public Fault partition(int index) {
        return new Fault(with("partition", index));
    }

    public Fault node(int id) {
        return new Fault(with("node", id));
    }

    /** Lets this many matches through first. */
    public Fault skip(int matches) {
        return new Fault(with("skip", matches));
    }

    /** Acts on this many matches, instead of all. */
    public Fault count(int matches) {
        return new Fault(with("count", matches));
    }
}
