package muster;

/** What {@link Broker#node} can do to a node. docs/cluster.md describes each. */
public enum NodeAction {
    STOP,
    CRASH,
    START,
    LAG,
    CATCH_UP
}
