import muster.Broker;

/**
 * Starts a broker on a thread that then ends, and holds it until standard input does. Given
 * options, it starts a broker with those, closes it and prints its log.
 */
void main(String[] options) throws Exception {
    if (options.length > 0) {
        var broker = Broker.start(options);
        broker.close();
        IO.print(broker.log());
        return;
    }
    Thread.ofPlatform().start(() -> IO.println(Broker.start().control())).join();
    System.gc();
    IO.println("holding");
    IO.readln();
}
