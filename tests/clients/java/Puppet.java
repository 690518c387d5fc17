import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;

import java.time.Duration;
import java.util.List;
import java.util.Properties;

/** A producer and a consumer that take one step for each line. See test_reset.py. */
public class Puppet {
    static final String TOPIC = "orders";
    final Properties settings = new Properties();
    KafkaProducer<String, String> producer;
    KafkaConsumer<String, String> consumer;

    void main(String[] words) {
        for (String word : words) {
            settings.put(word.split("=")[0], word.split("=")[1]);
        }
        for (String line; (line = IO.readln()) != null; ) {
            try {
                IO.println("ok " + step(line.split(" ")));
            } catch (Exception failure) {
                IO.println("failed " + failure);
            }
        }
        System.exit(0);
    }

    String step(String[] words) throws Exception {
        switch (words[0]) {
            case "producer" -> {
                var text = new StringSerializer();
                producer = new KafkaProducer<>(settings, text, text);
            }
            case "send" -> producer.send(new ProducerRecord<>(TOPIC, words[1])).get();
            case "init" -> producer.initTransactions();
            case "begin" -> producer.beginTransaction();
            case "commit" -> producer.commitTransaction();
            case "abort" -> producer.abortTransaction();
            case "consumer" -> {
                var text = new StringDeserializer();
                consumer = new KafkaConsumer<>(settings, text, text);
                consumer.subscribe(List.of(TOPIC));
            }
            case "reach" -> {
                return reach(Long.parseLong(words[1]));
            }
            case "idle" -> consumer.poll(Duration.ofMillis(20));
            case "pause" -> consumer.pause(consumer.assignment());
            case "resume" -> consumer.resume(consumer.assignment());
            case "save" -> consumer.commitSync();
            default -> throw new IllegalArgumentException(words[0]);
        }
        return "";
    }

    String reach(long offset) {
        var values = new StringBuilder();
        while (consumer.assignment().stream().noneMatch(at -> consumer.position(at) >= offset)) {
            consumer.poll(Duration.ofMillis(20)).forEach(got -> values.append(got.value() + " "));
        }
        return values.toString();
    }
}
