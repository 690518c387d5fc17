package ways;

import static org.assertj.core.api.Assertions.*;

import muster.*;
import muster.spring.EmbeddedMuster;

import org.junit.jupiter.api.*;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.kafka.test.EmbeddedKafkaBroker;
import org.springframework.kafka.test.EmbeddedKafkaKraftBroker;
import org.springframework.test.context.junit.jupiter.SpringJUnitConfig;

import java.util.Map;

@SpringJUnitConfig
class HandMadeWays {
    static final int PORT = Integer.getInteger("ways.port");

    @Configuration
    static class Beans {
        @Bean
        EmbeddedKafkaKraftBroker kafka() {
            return new EmbeddedKafkaKraftBroker(1, 3, "orders") {};
        }
    }

    /** A field of this type makes JUnit load the class as it looks for tests. */
    @Autowired EmbeddedKafkaKraftBroker bean;

    @Test
    void aBean() {
        assertThat(EmbeddedMuster.of(bean).topic("orders").partitions()).hasSize(3);
        assertThatThrownBy(bean::getCluster).hasMessageContaining("EmbeddedMuster.of");
    }

    @Test
    void theGlobalBroker() {
        assertThat(System.getProperty("ways.global")).startsWith("localhost:");
    }

    @Test
    void portsAreUsedIfTheyAreFree() {
        var first = started(new EmbeddedKafkaKraftBroker(2, 1).kafkaPorts(PORT, PORT + 1));
        var second = started(new EmbeddedKafkaKraftBroker(1, 1).kafkaPorts(PORT));
        assertThat(first.getBrokersAsString())
                .isEqualTo("localhost:%d,localhost:%d", PORT, PORT + 1);
        assertThat(second.getBrokersAsString()).isNotEqualTo("localhost:" + PORT);

        long pid = EmbeddedMuster.of(first).pid();
        first.destroy();
        second.destroy();
        assertThat(ProcessHandle.of(pid)).isEmpty();
        assertThatThrownBy(() -> first.addTopics("late"))
                .hasMessage(EmbeddedKafkaBroker.BROKER_NEEDED);
    }

    @Test
    void aListenerBesideThoseOfTheTestKitKeepsItsPort() {
        var embedded =
                started(
                        new EmbeddedKafkaKraftBroker(1, 1)
                                .brokerProperties(
                                        Map.of(
                                                "listeners",
                                                "MINE://localhost:"
                                                        + PORT
                                                        + ", CONTROLLER://localhost:0,"
                                                        + " EXTERNAL://localhost:0",
                                                "listener.security.protocol.map",
                                                "MINE:PLAINTEXT,CONTROLLER:PLAINTEXT,EXTERNAL:PLAINTEXT")));
        var addresses = EmbeddedMuster.of(embedded).advertised();
        assertThat(addresses)
                .extracting(Reply.Address::listener)
                .containsExactly("EXTERNAL", "MINE");
        assertThat(embedded.getBrokersAsString())
                .isEqualTo("localhost:" + addresses.getFirst().port());
        assertThat(addresses.getLast().port()).isEqualTo(PORT);
        embedded.destroy();
    }

    @Test
    void aSettingThatCannotBeServedStopsTheStart() {
        var embedded =
                new EmbeddedKafkaKraftBroker(1, 1).brokerProperty("authorizer.class.name", "Mine");
        assertThatThrownBy(embedded::afterPropertiesSet)
                .hasMessageContaining("does not enforce authorizer.class.name");
    }

    private static EmbeddedKafkaBroker started(EmbeddedKafkaBroker embedded) {
        embedded.afterPropertiesSet();
        return embedded;
    }
}
