package shop;

import static org.awaitility.Awaitility.await;

import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.test.context.SpringBootTest;
import org.springframework.kafka.config.TopicBuilder;
import org.springframework.kafka.core.KafkaAdmin;
import org.springframework.kafka.test.context.EmbeddedKafka;
import org.springframework.test.annotation.DirtiesContext;

@SpringBootTest
@EmbeddedKafka
@DirtiesContext
class TopicsTest extends OrdersTestBase {
    @Autowired KafkaAdmin admin;

    @Test
    void aTopicCanGrow() {
        admin.createOrModifyTopics(TopicBuilder.name("customers").partitions(2).compact().build());
        await().atMost(PATIENCE).ignoreExceptions().until(() -> partitions() == 2);
        admin.createOrModifyTopics(TopicBuilder.name("customers").partitions(4).compact().build());
        await().atMost(PATIENCE).until(() -> partitions() == 4);
    }

    private int partitions() {
        return admin.describeTopics("customers").get("customers").partitions().size();
    }
}
