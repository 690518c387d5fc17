package example;

import static org.junit.jupiter.api.Assertions.*;

import muster.*;
import muster.junit.Muster;

import org.junit.jupiter.api.*;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

import java.util.*;

@Muster({"--topic", "orders"})
class PerTestTest implements Story {
    static final List<Broker> earlier = new ArrayList<>();
    final Broker constructed;

    PerTestTest(Broker broker) {
        constructed = broker;
    }

    @BeforeEach
    void eachHasItsOwn(Broker broker) {
        assertSame(constructed, broker);
        earlierOnesHaveEnded();
        earlier.add(broker);
    }

    @AfterAll
    static void earlierOnesHaveEnded() {
        earlier.forEach(broker -> assertEquals(Optional.empty(), ProcessHandle.of(broker.pid())));
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2})
    @Muster({"--fault", "{\"api\": \"Fetch\", \"delay_ms\": 1}"})
    void optionsAddUpOnce(int run, Broker broker) {
        assertEquals(1, broker.topics().size());
        assertEquals(1, broker.faults().size());
    }
}
