package grader;

import java.lang.reflect.Modifier;
import org.junit.runner.Description;
import org.junit.runner.JUnitCore;
import org.junit.runner.Request;
import org.junit.runner.Runner;
import org.junit.runner.manipulation.Filter;
import org.junit.runner.manipulation.NoTestsRemainException;
import org.junit.runner.notification.Failure;
import org.junit.runner.notification.RunListener;

/** Runs JUnit 4 tests. {@link Report} describes the arguments. */
public final class JUnit4Runner extends RunListener {
    private final Report report;
    private Throwable error;
    private boolean isSkipped;

    private JUnit4Runner(Report report) {
        this.report = report;
    }

    public static void main(String[] arguments) throws Exception {
        Report report = new Report(arguments);
        JUnitCore core = new JUnitCore();
        core.addListener(new JUnit4Runner(report));
        for (String name : report.classes) {
            Class<?> tests = Class.forName(name, false, JUnit4Runner.class.getClassLoader());
            if (Modifier.isAbstract(tests.getModifiers())) {
                continue;
            }
            Runner runner = Request.aClass(tests).getRunner();
            try {
                wantedBy(report).apply(runner);
            } catch (NoTestsRemainException none) {
                continue;
            }
            core.run(runner);
        }
        report.finish();
    }

    private static Filter wantedBy(Report report) {
        return new Filter() {
            @Override
            public boolean shouldRun(Description item) {
                boolean isWanted = item.isTest() && report.wants(nameOf(item));
                return isWanted || item.getChildren().stream().anyMatch(this::shouldRun);
            }

            @Override
            public String describe() {
                return "the wanted tests";
            }
        };
    }

    /** That of a class ends in a slash. JUnit reports a class that it cannot set up as a test. */
    private static String nameOf(Description item) {
        String method = item.getMethodName();
        boolean isOfAClass = method == null || method.equals("initializationError");
        return Report.nameOf(item.getClassName()) + "/" + (isOfAClass ? "" : method);
    }

    @Override
    public void testStarted(Description test) {
        error = null;
        isSkipped = false;
        report.start();
    }

    @Override
    public void testFailure(Failure failure) {
        if (failure.getDescription().getMethodName() == null) {
            report.start();
            report.result(nameOf(failure.getDescription()), null, false, failure.getException());
        } else if (error == null) {
            error = failure.getException();
        }
    }

    @Override
    public void testAssumptionFailure(Failure failure) {
        isSkipped = true;
    }

    @Override
    public void testFinished(Description test) {
        // A helper class among the test files.
        boolean hasNoTests = error != null && String.valueOf(error.getMessage()).contains("No runnable methods");
        if (!hasNoTests) {
            report.result(nameOf(test), null, isSkipped, error);
        }
    }
}
