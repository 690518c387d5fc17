package ways;

import static org.assertj.core.api.Assertions.fail;

import org.junit.jupiter.api.*;
import org.springframework.kafka.test.context.EmbeddedKafka;
import org.springframework.test.annotation.DirtiesContext;
import org.springframework.test.context.junit.jupiter.SpringJUnitConfig;

/** Fails on purpose. Each broker logs a setting of its own, which tells the reports apart. */
@TestClassOrder(ClassOrderer.OrderAnnotation.class)
class Failing {
    @Nested
    @Order(1)
    @SpringJUnitConfig(AnnotationWays.Empty.class)
    @EmbeddedKafka(brokerProperties = "of.the.cached.context=1")
    class Cached {
        @Test
        void passes() {}
    }

    @Nested
    @SpringJUnitConfig(AnnotationWays.Empty.class)
    @EmbeddedKafka(brokerProperties = "of.the.dirty.context=1")
    class Dirty {
        @Test
        @DirtiesContext
        void fails() {
            fail();
        }
    }

    @Nested
    @EmbeddedKafka(brokerProperties = "of.no.context=1")
    class WithoutAContext {
        @Test
        void fails() {
            fail();
        }
    }
}
