import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.errors.WakeupException;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;

import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Properties;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;

/** Kafka's own client. tests/harness/workers.py describes the command line. */
public class Worker {
    public static void main(String[] words) throws Exception {
        var settings = new Properties();
        settings.put("bootstrap.servers", words[1]);
        for (String word : words) {
            String[] pair = word.split("=", 2);
            if (pair.length == 2) {
                settings.put(pair[0], pair[1]);
            }
        }
        switch (words[0]) {
            case "produce" -> produce(settings, words[2]);
            case "consume" -> consume(settings, words[2], words[3]);
            default -> administer(settings, words[2], words[3]);
        }
    }

    static void produce(Properties settings, String topic) throws Exception {
        var text = new StringSerializer();
        var input = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
        try (var producer = new KafkaProducer<>(settings, text, text)) {
            var deliveries = new ArrayList<Future<?>>();
            for (String line; (line = input.readLine()) != null; ) {
                String[] pair = line.split(":", 2);
                deliveries.add(producer.send(new ProducerRecord<>(topic, pair[0], pair[1])));
            }
            for (var delivery : deliveries) {
                delivery.get();
            }
        }
    }

    static void consume(Properties settings, String topic, String group) {
        settings.put("group.id", group);
        settings.putIfAbsent("auto.offset.reset", "earliest");
        var text = new StringDeserializer();
        var status = new CompletableFuture<Integer>();
        try (var consumer = new KafkaConsumer<>(settings, text, text)) {
            Runtime.getRuntime()
                    .addShutdownHook(
                            new Thread(() -> {
                                consumer.wakeup();
                                Runtime.getRuntime().halt(status.join());
                            }));
            consumer.subscribe(List.of(topic));
            while (true) {
                for (var got : consumer.poll(Duration.ofSeconds(1))) {
                    System.out.println(got.partition() + " " + got.offset() + " " + got.value());
                }
            }
        } catch (WakeupException stopped) {
            status.complete(0);
        } finally {
            status.complete(1);
        }
    }

    static void administer(Properties settings, String topic, String group) throws Exception {
        var scratch = new NewTopic(topic + "-scratch", Optional.of(3), Optional.empty());
        try (var admin = Admin.create(settings)) {
            admin.createTopics(List.of(scratch)).all().get();
            var topics = admin.describeTopics(List.of(scratch.name())).allTopicNames().get();
            System.out.println("partitions " + topics.get(scratch.name()).partitions().size());
            var groups = admin.listGroups().all().get().stream().map(found -> found.groupId());
            System.out.println("groups " + String.join(" ", groups.toList()));
            var description = admin.describeConsumerGroups(List.of(group)).all().get().get(group);
            System.out.println("state " + description.groupState());
            System.out.println("members " + description.members().size());
            var offsets = admin.listConsumerGroupOffsets(group).all().get().get(group).values();
            System.out.println("committed " + offsets.stream().mapToLong(at -> at.offset()).sum());
            admin.deleteConsumerGroups(List.of(group + "-retired")).all().get();
            admin.deleteTopics(List.of(scratch.name())).all().get();
        }
    }
}
