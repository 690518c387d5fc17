package ways;

import static org.assertj.core.api.Assertions.*;

import muster.*;
import muster.spring.EmbeddedMuster;

import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.common.errors.TopicExistsException;
import org.junit.jupiter.api.*;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.context.annotation.Configuration;
import org.springframework.kafka.test.EmbeddedKafkaBroker;
import org.springframework.kafka.test.context.EmbeddedKafka;
import org.springframework.test.annotation.DirtiesContext;
import org.springframework.test.context.TestPropertySource;
import org.springframework.test.context.junit.jupiter.SpringJUnitConfig;

import java.time.Duration;
import java.util.*;

/** The attributes of the annotation. The system property ways.port is a free port. */
class AnnotationWays {
    @Configuration
    static class Empty {}

    @Nested
    @SpringJUnitConfig(Empty.class)
    @TestPropertySource(properties = {"ways.topic=orders", "ways.partitions=5"})
    @EmbeddedKafka(
            count = 3,
            partitions = 4,
            topics = "${ways.topic}",
            bootstrapServersProperty = "ways.servers",
            brokerProperties = {
                "auto.offset.reset=earliest",
                "auto.create.topic.enable=true",
                "log.dir=unused",
                "broker.rack=a_b-c "
            },
            brokerPropertiesLocation = "classpath:broker.properties")
    class Attributes {
        @Autowired EmbeddedKafkaBroker embedded;

        @Test
        void reachTheBroker(@Value("${ways.servers}") String servers) throws Exception {
            assertThat(servers)
                    .isEqualTo(embedded.getBrokersAsString())
                    .matches("(localhost:\\d+,?){3}");
            assertThat(System.getProperty("spring.embedded.kafka.brokers")).isEqualTo(servers);
            Broker broker = EmbeddedMuster.of(embedded);
            assertThat(broker.topic("orders").partitions())
                    .hasSize(4)
                    .allMatch(each -> each.replicas().size() == 3);
            try (var admin = Admin.create(Map.of("bootstrap.servers", servers))) {
                assertThat(admin.describeCluster().nodes().get())
                        .allMatch(node ->
                                node.host().equals("localhost") && node.rack().equals("a_b-c"));
            }
            embedded.addTopics(new NewTopic("usual", Optional.empty(), Optional.empty()));
            assertThat(broker.topic("usual").partitions()).hasSize(5);
        }

        @Test
        void topicsCanBeAdded() {
            embedded.addTopics("more");
            assertThat(embedded.getTopics()).contains("orders", "more");
            assertThat(embedded.addTopicsWithResults("more").get("more"))
                    .hasCauseInstanceOf(TopicExistsException.class);
        }
    }

    @Nested
    @SpringJUnitConfig(Empty.class)
    @EmbeddedKafka(
            brokerProperties = {
                "listeners=PLAINTEXT://localhost:${ways.port}",
                "port=${ways.port}"
            })
    @DirtiesContext(classMode = DirtiesContext.ClassMode.AFTER_EACH_TEST_METHOD)
    class FixedListener {
        @RepeatedTest(2)
        void eachContextGetsAFreshBrokerOnIt(@Autowired EmbeddedKafkaBroker embedded) {
            assertThat(embedded.getBrokersAsString())
                    .isEqualTo("localhost:" + System.getProperty("ways.port"));
            assertThat(EmbeddedMuster.of(embedded).clock().skippedMs()).isZero();
            EmbeddedMuster.of(embedded).advance(Duration.ofHours(1));
        }
    }

    @Nested
    @EmbeddedKafka(topics = "orders")
    class WithoutAContext {
        @Test
        void itIsAParameter(EmbeddedKafkaBroker embedded) {
            assertThat(EmbeddedMuster.of(embedded).topic("orders").partitions()).hasSize(2);
        }
    }
}
