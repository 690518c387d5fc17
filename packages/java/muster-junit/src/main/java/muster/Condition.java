package muster;

import java.time.Duration;
import java.util.Map;

/** What to wait for in a group: {@code Condition.settled().members(3)}. */
public final class Condition extends Parameters {
    private Condition(Map<String, Object> values) {
        super(values);
    }

    /** The group is Stable, with every partition in its member's hands. */
    public static Condition settled() {
        return new Condition(Map.of("state", "Settled"));
    }

    /** The group is in this state of Kafka's, such as Empty. */
    public static Condition state(String name) {
        return new Condition(Map.of("state", name));
    }

    /** It has exactly this many members, in any state. */
    public static Condition hasMembers(int count) {
        return new Condition(Map.of("members", count));
    }

    /** At most this many records are uncommitted, in any state. */
    public static Condition hasLag(long records) {
        return new Condition(Map.of("lag", records));
    }

    /** It also has exactly this many members. */
    public Condition members(int count) {
        return new Condition(with("members", count));
    }

    /** Also, at most this many records are uncommitted. */
    public Condition lag(long records) {
        return new Condition(with("lag", records));
    }

    /** Gives up after this long, instead of 30 seconds. */
    public Condition timeout(Duration timeout) {
        return new Condition(with("timeout_ms", timeout.toMillis()));
    }
}
