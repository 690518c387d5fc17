package muster.spring;

import org.opentest4j.TestAbortedException;
import org.springframework.kafka.test.EmbeddedKafkaBroker;
import org.springframework.test.context.ContextConfigurationAttributes;
import org.springframework.test.context.ContextCustomizer;
import org.springframework.test.context.ContextCustomizerFactory;
import org.springframework.test.context.TestContext;
import org.springframework.test.context.TestExecutionListener;

import java.util.Collection;
import java.util.List;

/** Spring calls this for each test with an application context, under any test framework. */
public final class ContextHook implements ContextCustomizerFactory, TestExecutionListener {
    public ContextHook() {}

    @Override
    public ContextCustomizer createContextCustomizer(
            Class<?> testClass, List<ContextConfigurationAttributes> attributes) {
        Takeover.ensure();
        return null;
    }

    @Override
    public void beforeTestMethod(TestContext test) {
        EmbeddedMuster.markHeldByContext(brokersOf(test));
    }

    /** Having no order, this runs before @DirtiesContext closes the brokers. */
    @Override
    public void afterTestMethod(TestContext test) {
        Throwable thrown = test.getTestException();
        if (thrown != null && !(thrown instanceof TestAbortedException)) {
            EmbeddedMuster.report(brokersOf(test));
        }
    }

    private static Collection<?> brokersOf(TestContext test) {
        if (!EmbeddedMuster.isAnyRunning() || !test.hasApplicationContext()) {
            return List.of();
        }
        return test.getApplicationContext()
                .getBeansOfType(EmbeddedKafkaBroker.class, false, false)
                .values();
    }
}
