import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;

import java.net.URI;
import java.net.http.*;
import java.util.*;

import org.apache.kafka.common.serialization.*;
import org.junit.jupiter.api.*;
import org.springframework.kafka.core.*;
import org.springframework.kafka.listener.*;

/** muster with JUnit 5 and Spring Kafka. Needs muster on PATH. */
class ExampleTest {
    Process muster;
    JsonNode ready;

    @BeforeEach
    void startMuster() throws Exception {
        var command = new ProcessBuilder("muster", "--memory", "--port", "0", "--topic", "orders");
        muster = command.redirectError(ProcessBuilder.Redirect.INHERIT).start();
        ready = new ObjectMapper().readTree(muster.inputReader().readLine());
    }

    @AfterEach
    void stopMuster() {
        muster.destroy();
    }

    void call(String method, String path, String body) throws Exception {
        var request = HttpRequest.newBuilder(URI.create(ready.get("control").asText() + path));
        request.method(method, HttpRequest.BodyPublishers.ofString(body));
        var text = HttpResponse.BodyHandlers.ofString();
        var reply = HttpClient.newHttpClient().send(request.build(), text);
        assertTrue(reply.statusCode() < 300, reply.body());
    }

    @Test
    void anOrderArrivesOnceThoughItsReplyIsLost() throws Exception {
        var servers = Map.<String, Object>of("bootstrap.servers", ready.get("bootstrap").asText());
        var seen = new Vector<String>();
        var listener = new ContainerProperties("orders");
        listener.setGroupId("billing");
        listener.getKafkaConsumerProperties().put("auto.offset.reset", "earliest");
        listener.setMessageListener((MessageListener<String, String>) r -> seen.add(r.value()));
        var in = new StringDeserializer();
        var consumers = new DefaultKafkaConsumerFactory<>(servers, in, in);
        var container = new KafkaMessageListenerContainer<>(consumers, listener);
        container.start();
        call("GET", "/v1/groups/billing/wait?state=Settled&members=1", "");

        call("POST", "/v1/faults", "{\"api\":\"Produce\",\"action\":\"lose_reply\",\"count\":1}");
        var out = new StringSerializer();
        var producers = new DefaultKafkaProducerFactory<>(servers, out, out);
        new KafkaTemplate<>(producers).send("orders", "order-1").get();

        call("GET", "/v1/groups/billing/wait?lag=0", "");
        container.stop();
        producers.destroy();
        assertEquals(List.of("order-1"), seen);
    }
}
