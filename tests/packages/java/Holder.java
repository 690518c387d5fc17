import muster.Broker;

/** Starts a broker on a thread that then ends, and holds it until standard input does. */
void main() throws Exception {
    Thread.ofPlatform().start(() -> IO.println(Broker.start().control())).join();
    System.gc();
    IO.println("holding " + ProcessHandle.current().children().findAny().orElseThrow().pid());
    IO.readln();
}
