import org.apache.kafka.clients.consumer.ConsumerRebalanceListener;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.StringDeserializer;

import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Properties;

/** Consumers that start and stop on command. tests/clients/test_rolling_restart.py describes it. */
public class Fleet extends Thread implements ConsumerRebalanceListener {
    private final String[] words;
    private volatile boolean stopping;

    Fleet(String name, String[] words) {
        super(name);
        this.words = words;
    }

    public static void main(String[] words) throws Exception {
        var input = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
        var running = new HashMap<String, Fleet>();
        for (String line; (line = input.readLine()) != null; ) {
            String name = line.split(" ")[1];
            if (line.startsWith("start")) {
                running.put(name, new Fleet(name, words));
                running.get(name).start();
            } else {
                running.get(name).stopping = true;
                running.remove(name).join();
                System.out.println("stopped " + name);
            }
        }
    }

    @Override
    public void run() {
        var settings = new Properties();
        settings.put("bootstrap.servers", words[0]);
        settings.put("group.id", words[2]);
        settings.put("client.id", getName());
        for (String word : List.of(words).subList(3, words.length)) {
            String[] pair = word.replace("{}", getName()).split("=", 2);
            settings.put(pair[0], pair[1]);
        }
        var text = new StringDeserializer();
        try (var consumer = new KafkaConsumer<>(settings, text, text)) {
            consumer.subscribe(List.of(words[1]), this);
            while (!stopping) {
                consumer.poll(Duration.ofMillis(100));
            }
        }
    }

    @Override
    public void onPartitionsAssigned(Collection<TopicPartition> partitions) {
        report("assigned", partitions);
    }

    @Override
    public void onPartitionsRevoked(Collection<TopicPartition> partitions) {
        report("revoked", partitions);
    }

    private void report(String event, Collection<TopicPartition> partitions) {
        var indexes = partitions.stream().map(TopicPartition::partition).toList();
        System.out.println(
                "{\"client\":\""
                        + getName()
                        + "\",\"event\":\""
                        + event
                        + "\",\"seconds\":"
                        + System.nanoTime() / 1e9
                        + ",\"partitions\":"
                        + indexes
                        + "}");
    }
}
