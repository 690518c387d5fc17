package muster.spring;

import org.junit.platform.engine.TestExecutionResult;
import org.junit.platform.launcher.LauncherSessionListener;
import org.junit.platform.launcher.TestExecutionListener;
import org.junit.platform.launcher.TestIdentifier;

/** The JUnit Platform makes this before it looks at any test class. */
public final class LauncherHook implements LauncherSessionListener, TestExecutionListener {
    /** Takes over here, since JUnit only logs what a listener's methods throw. */
    public LauncherHook() {
        Takeover.ensure();
    }

    @Override
    public void executionFinished(TestIdentifier test, TestExecutionResult result) {
        if (result.getStatus() == TestExecutionResult.Status.FAILED) {
            EmbeddedMuster.reportLoose();
        }
    }
}
