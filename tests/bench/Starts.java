import org.junit.jupiter.api.RepeatedTest;
import org.springframework.kafka.test.EmbeddedKafkaBrokerFactory;
import org.springframework.kafka.test.context.EmbeddedKafka;

/** Times the call by which Spring turns an annotation into a ready broker with its topics. */
class Starts {
    @EmbeddedKafka(topics = {"orders", "invoices"})
    interface Annotated {}

    @RepeatedTest(10)
    void start() {
        EmbeddedKafka annotation = Annotated.class.getAnnotation(EmbeddedKafka.class);
        long began = System.nanoTime();
        var broker = EmbeddedKafkaBrokerFactory.create(annotation);
        IO.println("ready after " + (System.nanoTime() - began) + " ns");
        broker.destroy();
    }
}
