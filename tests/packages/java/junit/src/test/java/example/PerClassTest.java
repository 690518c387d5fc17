package example;

import static org.junit.jupiter.api.Assertions.*;

import muster.*;
import muster.junit.Muster;

import org.junit.jupiter.api.*;

@Muster(
        value = {"--topic", "orders"},
        perClass = true)
class PerClassTest implements Story {
    static Broker shared;

    @BeforeAll
    static void remember(Broker broker) {
        shared = broker;
    }

    @Test
    void testsShareIt(Broker broker) {
        assertSame(shared, broker);
    }

    @Test
    @Muster({"--nodes", "2"})
    void aTestMayHaveItsOwn(Broker broker) {
        assertEquals(2, broker.nodes().size());
        assertEquals(1, shared.nodes().size());
    }

    @Nested
    class Inner {
        @Test
        void nestedTestsShareIt(Broker broker) {
            assertSame(shared, broker);
        }
    }
}
