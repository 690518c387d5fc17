package muster.spring;

import org.junit.platform.engine.TestExecutionResult;
import org.junit.platform.launcher.LauncherSession;
import org.junit.platform.launcher.LauncherSessionListener;
import org.junit.platform.launcher.TestExecutionListener;
import org.junit.platform.launcher.TestIdentifier;

/** The JUnit Platform makes this before it looks at any test class. */
public final class LauncherHook implements LauncherSessionListener, TestExecutionListener {
    private IllegalStateException refusal;

    /** Takes over here, ahead of any other listener that starts a broker as the session opens. */
    public LauncherHook() {
        try {
            Takeover.ensure();
        } catch (IllegalStateException e) {
            refusal = e;
        }
    }

    /** Surefire would show no reason for a constructor that throws. */
    @Override
    public void launcherSessionOpened(LauncherSession session) {
        if (refusal != null) {
            throw refusal;
        }
    }

    @Override
    public void executionFinished(TestIdentifier test, TestExecutionResult result) {
        if (result.getStatus() == TestExecutionResult.Status.FAILED) {
            EmbeddedMuster.reportLoose();
        }
    }
}
