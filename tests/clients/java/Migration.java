import org.apache.kafka.clients.consumer.ConsumerRebalanceListener;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.StringDeserializer;

import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Scanner;

/**
 * Several consumers in one process, for BOOTSTRAP TOPIC GROUP. Each line of standard input is NAME
 * PROTOCOL [KEY=VALUE...], and stops the consumer of that name, if it runs, and starts a new one.
 * They print "record PARTITION VALUE", "assigned NAME PARTITION" and "revoked NAME PARTITION".
 */
public class Migration {
    public static void main(String[] words) throws Exception {
        var members = new HashMap<String, Member>();
        for (var input = new Scanner(System.in); input.hasNextLine(); ) {
            String[] line = input.nextLine().split(" ");
            var settings =
                    new HashMap<String, Object>(
                            Map.of(
                                    "bootstrap.servers",
                                    words[0],
                                    "group.id",
                                    words[2],
                                    "client.id",
                                    line[0],
                                    "group.protocol",
                                    line[1],
                                    "auto.offset.reset",
                                    "earliest"));
            for (int i = 2; i < line.length; i++) {
                settings.put(line[i].split("=")[0], line[i].split("=")[1]);
            }
            if (members.containsKey(line[0])) {
                members.get(line[0]).finish();
            }
            members.put(line[0], new Member(line[0], words[1], settings));
            members.get(line[0]).start();
        }
        for (var member : members.values()) {
            member.finish();
        }
    }

    static class Member extends Thread implements ConsumerRebalanceListener {
        final String topic;
        final KafkaConsumer<String, String> consumer;
        volatile boolean finishing;

        Member(String name, String topic, Map<String, Object> settings) {
            super(name);
            this.topic = topic;
            var text = new StringDeserializer();
            consumer = new KafkaConsumer<>(settings, text, text);
        }

        @Override
        public void run() {
            try (consumer) {
                consumer.subscribe(List.of(topic), this);
                while (!finishing) {
                    for (var got : consumer.poll(Duration.ofMillis(50))) {
                        System.out.println("record " + got.partition() + " " + got.value());
                    }
                }
            } catch (RuntimeException failure) {
                failure.printStackTrace();
                Runtime.getRuntime().halt(1);
            }
        }

        void finish() throws InterruptedException {
            finishing = true;
            join();
        }

        void report(String event, Collection<TopicPartition> partitions) {
            for (var each : partitions) {
                System.out.println(event + " " + getName() + " " + each.partition());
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
    }
}
