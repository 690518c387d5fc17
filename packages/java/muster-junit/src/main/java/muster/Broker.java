package muster;

import static muster.ControlPort.path;

import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;

/**
 * A muster process, in memory on free ports, and its controls. It ends when it is closed or when
 * this JVM does. Any thread may call it. Each failure is a {@link MusterException}.
 */
public final class Broker implements AutoCloseable {
    /** Every broker's options, ahead of the caller's own. */
    private static final List<String> DEFAULT_OPTIONS =
            List.of("--memory", "--exit-with-stdin", "--control-port", "0");

    private final Child child;
    private final Map<?, ?> ready;
    private final ControlPort port;

    private Broker(Child child) {
        this.child = child;
        ready = (Map<?, ?>) Json.parse(child.readyLine());
        port = new ControlPort((String) ready.get("control"), (String) ready.get("token"));
    }

    /** Returns once it accepts connections. The options are those of the command line. */
    public static Broker start(String... options) {
        return start(Map.of(), options);
    }

    /**
     * The same, with settings that were written for a Kafka broker. As there, a name that is not
     * known is ignored, and {@code listeners} keeps its ports.
     */
    public static Broker start(Map<String, String> settings, String... options) {
        var arguments = new ArrayList<>(DEFAULT_OPTIONS);
        if (!settings.containsKey("listeners")) {
            arguments.addAll(List.of("--port", "0"));
        }
        arguments.addAll(List.of(options));
        ProcessBuilder command = Program.command(arguments);
        for (var setting : settings.entrySet()) {
            command.environment().put(variableFor(setting.getKey()), setting.getValue());
        }
        var child = new Child(command);
        try {
            return new Broker(child);
        } catch (RuntimeException e) {
            child.close();
            throw e;
        }
    }

    private static String variableFor(String setting) {
        return "KAFKA_"
                + setting.replace("_", "__")
                        .replace("-", "___")
                        .replace('.', '_')
                        .toUpperCase(Locale.ROOT);
    }

    /** Ends the process, and frees its ports. */
    @Override
    public void close() {
        child.close();
    }

    /** The value for a client's bootstrap.servers. */
    public String bootstrap() {
        return (String) ready.get("bootstrap");
    }

    /** The URL of the control port, and of its page. */
    public String control() {
        return port.url();
    }

    /** The control port's bearer token, if it needs one. */
    public Optional<String> token() {
        return Optional.ofNullable(port.token());
    }

    /** The PEM file that TLS clients must trust, if muster made its own certificate. */
    public Optional<Path> certificate() {
        return Optional.ofNullable((String) ready.get("certificate")).map(Path::of);
    }

    public long pid() {
        return (Long) ready.get("pid");
    }

    /** Everything that the broker has written to standard error. */
    public String log() {
        return child.errors();
    }

    /**
     * For a failed test: the explanation of every group, and the log. Works on a dead broker too.
     */
    public String report() {
        var report = new StringBuilder("---- muster explain (" + bootstrap() + ")\n");
        try {
            for (var summary : groups()) {
                report.append("Group '" + summary.group() + "':\n" + explain(summary.group()));
            }
        } catch (MusterException e) {
            report.append(e.getMessage()).append('\n');
        }
        return report + "---- muster log\n" + log();
    }

    /** Any control. Gives its JSON as maps, lists and values, or its text if it is not JSON. */
    public Object call(String method, String path, Map<String, ?> parameters) {
        return port.call(method, path, parameters);
    }

    /** Runs a subcommand against this broker, and gives its output. */
    public String command(String... arguments) {
        ProcessBuilder command = Program.command(List.of(arguments));
        command.environment().put("MUSTER_CONTROL", control());
        command.environment().put("MUSTER_TOKEN", token().orElse(""));
        try (var subcommand = new Child(command)) {
            return subcommand.output();
        }
    }

    public List<Reply.GroupSummary> groups() {
        return list(Reply.GroupSummary.class, get("groups"));
    }

    public Reply.Group group(String group) {
        return one(Reply.Group.class, get("groups", group));
    }

    /** Blocks until the group is Stable, with every partition in its member's hands. */
    public Reply.Group waitFor(String group) {
        return waitFor(group, Condition.settled());
    }

    /** Blocks until the condition holds. At its timeout, throws what the group is waiting for. */
    public Reply.Group waitFor(String group, Condition condition) {
        return one(Reply.Group.class, call("GET", path("groups", group, "wait"), condition.values));
    }

    /** The group's history, oldest first. */
    public List<Reply.Rebalance> rebalances(String group) {
        return list(Reply.Rebalance.class, get("groups", group, "rebalances"));
    }

    /** Why the group rebalanced, and what that cost, in words. */
    public String explain(String group) {
        return command("explain", "--", group);
    }

    public Reply.Timeline timeline(String group) {
        return one(Reply.Timeline.class, get("groups", group, "timeline"));
    }

    public Reply.Group rebalance(String group) {
        return one(Reply.Group.class, post(Map.of(), "groups", group, "rebalance"));
    }

    /** Ends a session now. The member is named by its member, instance or client id. */
    public Reply.Group expireMember(String group, String member) {
        return one(Reply.Group.class, post(Map.of(), "groups", group, "members", member, "expire"));
    }

    public List<Reply.Finding> findings() {
        return list(Reply.Finding.class, get("findings"));
    }

    public List<Reply.Topic> topics() {
        return list(Reply.Topic.class, get("topics"));
    }

    public Reply.Topic topic(String topic) {
        return one(Reply.Topic.class, get("topics", topic));
    }

    /** The topic's latest records, up to 100. */
    public List<Reply.StoredRecord> records(String topic, int limit) {
        return list(
                Reply.StoredRecord.class,
                call("GET", path("topics", topic, "records"), Map.of("limit", limit)));
    }

    public List<Reply.Transaction> transactions() {
        return list(Reply.Transaction.class, get("transactions"));
    }

    public Reply.Transaction expireTransaction(String transactionalId) {
        return one(
                Reply.Transaction.class, post(Map.of(), "transactions", transactionalId, "expire"));
    }

    public Reply.Clock clock() {
        return one(Reply.Clock.class, get("clock"));
    }

    /** Skips time, and fires the timeouts that fall due. Records do not age. */
    public Reply.Skip advance(Duration time) {
        return advance(time, false);
    }

    /** With retention, records age too. */
    public Reply.Skip advance(Duration time, boolean retention) {
        return one(
                Reply.Skip.class,
                post(Map.of("ms", time.toMillis(), "retention", retention), "clock", "advance"));
    }

    public Reply.FaultRule fault(Fault rule) {
        return one(Reply.FaultRule.class, post(rule.values, "faults"));
    }

    public List<Reply.FaultRule> faults() {
        return list(Reply.FaultRule.class, get("faults"));
    }

    public void clearFault(long id) {
        call("DELETE", path("faults", id), Map.of());
    }

    public void clearFaults() {
        call("DELETE", path("faults"), Map.of());
    }

    /** Reads the request log. It is off until this or {@link #startRequests} is first called. */
    public List<Reply.Request> requests(RequestFilter filter) {
        return list(Reply.Request.class, call("GET", path("requests"), filter.values));
    }

    /** Records only what the filter matches. */
    public void startRequests(RequestFilter filter) {
        post(filter.values, "requests");
    }

    /** Stops the request log, and empties it. */
    public void stopRequests() {
        call("DELETE", path("requests"), Map.of());
    }

    public List<Reply.Node> nodes() {
        return list(Reply.Node.class, get("nodes"));
    }

    public Reply.Change node(int id, NodeAction action) {
        String word = action.name().toLowerCase(Locale.ROOT).replace('_', '-');
        return one(Reply.Change.class, post(Map.of(), "nodes", id, word));
    }

    /** Stops and starts each node in turn, and returns at the end. */
    public Reply.Change roll(Duration pause) {
        return one(Reply.Change.class, post(Map.of("pause_ms", pause.toMillis()), "nodes", "roll"));
    }

    public Reply.Change moveLeader(String topic, int partition, int node) {
        return move(node, "topics", topic, "partitions", partition, "move");
    }

    public Reply.Change moveGroup(String group, int node) {
        return move(node, "groups", group, "move");
    }

    public Reply.Change moveTransaction(String transactionalId, int node) {
        return move(node, "transactions", transactionalId, "move");
    }

    public List<Reply.Address> advertised() {
        return list(Reply.Address.class, get("advertised"));
    }

    /** Sets the address that clients are told to dial. Further nodes get the ports that follow. */
    public List<Reply.Address> advertise(String host, int port) {
        return list(Reply.Address.class, post(Map.of("host", host, "port", port), "advertised"));
    }

    /** In Prometheus's text format. */
    public String metrics() {
        return (String) call("GET", "/metrics", Map.of());
    }

    /** Returns to the state at start, and closes every connection. */
    public void reset() {
        post(Map.of(), "reset");
    }

    /** With keepClients, connections, topics, members and producers stay. */
    public void reset(boolean keepClients) {
        post(Map.of("keep_clients", keepClients), "reset");
    }

    @Override
    public String toString() {
        return "muster at " + bootstrap();
    }

    private Reply.Change move(int node, Object... segments) {
        return one(Reply.Change.class, post(Map.of("node", node), segments));
    }

    private Object get(Object... segments) {
        return call("GET", path(segments), Map.of());
    }

    private Object post(Map<String, ?> parameters, Object... segments) {
        return call("POST", path(segments), parameters);
    }

    private static <T> T one(Class<T> type, Object reply) {
        return type.cast(Json.bind(reply, type));
    }

    private static <T> List<T> list(Class<T> type, Object reply) {
        return ((List<?>) reply).stream().map(item -> one(type, item)).toList();
    }
}
