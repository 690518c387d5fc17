package ways;

import org.springframework.kafka.test.context.EmbeddedKafka;
import org.springframework.test.context.ContextConfiguration;
import org.springframework.test.context.TestContextManager;

/** Does what another test framework would, after loading the classes that are named. */
@EmbeddedKafka
@ContextConfiguration(classes = AnnotationWays.Empty.class)
class WithoutJUnit {
    static void main(String[] classes) throws Exception {
        for (String name : classes) {
            Class.forName(name);
        }
        new TestContextManager(WithoutJUnit.class).prepareTestInstance(new WithoutJUnit());
    }
}
