package grader;

import java.util.ArrayList;
import java.util.List;
import org.junit.platform.engine.DiscoverySelector;
import org.junit.platform.engine.TestExecutionResult;
import org.junit.platform.engine.TestSource;
import org.junit.platform.engine.UniqueId;
import org.junit.platform.engine.discovery.DiscoverySelectors;
import org.junit.platform.engine.support.descriptor.ClassSource;
import org.junit.platform.engine.support.descriptor.MethodSource;
import org.junit.platform.launcher.Launcher;
import org.junit.platform.launcher.LauncherDiscoveryRequest;
import org.junit.platform.launcher.TestExecutionListener;
import org.junit.platform.launcher.TestIdentifier;
import org.junit.platform.launcher.TestPlan;
import org.junit.platform.launcher.core.LauncherDiscoveryRequestBuilder;
import org.junit.platform.launcher.core.LauncherFactory;

/** Runs JUnit 5 tests, and any JUnit 4 tests beside them. {@link Report} describes the arguments. */
public final class JUnit5Runner implements TestExecutionListener {
    private final Report report;
    private TestPlan plan;

    private JUnit5Runner(Report report) {
        this.report = report;
    }

    public static void main(String[] arguments) throws Exception {
        Report report = new Report(arguments);
        Launcher launcher = LauncherFactory.create();
        JUnit5Runner runner = new JUnit5Runner(report);
        List<DiscoverySelector> selectors = new ArrayList<>();
        report.classes.forEach(name -> selectors.add(DiscoverySelectors.selectClass(name)));
        if (!report.wanted.isEmpty()) {
            runner.plan = launcher.discover(request(selectors));
            selectors.clear();
            runner.plan.getRoots().forEach(root -> runner.selectWanted(root, selectors));
        }
        launcher.execute(request(selectors), runner);
        report.finish();
    }

    private static LauncherDiscoveryRequest request(List<DiscoverySelector> selectors) {
        return LauncherDiscoveryRequestBuilder.request().selectors(selectors).build();
    }

    /** The runs of a parameterized test are not in the plan yet, but their ids follow from their names. */
    private void selectWanted(TestIdentifier item, List<DiscoverySelector> selectors) {
        plan.getChildren(item).forEach(child -> selectWanted(child, selectors));
        String name = nameOf(item);
        UniqueId id = UniqueId.parse(item.getUniqueId());
        String type = id.getLastSegment().getType();
        if (item.isTest() && report.wants(name)) {
            selectors.add(DiscoverySelectors.selectUniqueId(id));
        } else if (type.equals("test-template") || type.equals("test-factory")) {
            report.wanted.stream().filter(wanted -> wanted.startsWith(name + "[")).sorted().forEach(wanted -> {
                String[] numbers = wanted.substring(name.length() + 1, wanted.length() - 1).split("]\\[");
                UniqueId run = id;
                for (int index = 0; index < numbers.length; index++) {
                    String dynamic = index + 1 < numbers.length ? "dynamic-container" : "dynamic-test";
                    run = run.append(type.equals("test-template") ? "test-template-invocation" : dynamic, "#" + numbers[index]);
                }
                selectors.add(DiscoverySelectors.selectUniqueId(run));
            });
        }
    }

    private String nameOf(TestIdentifier item) {
        UniqueId id = UniqueId.parse(item.getUniqueId());
        String last = id.getLastSegment().getValue();
        TestSource source = item.getSource().orElse(null);
        if (last.startsWith("#")) {
            return nameOf(plan.getParent(item).get()) + "[" + last.substring(1) + "]";
        } else if (source instanceof MethodSource) {
            MethodSource method = (MethodSource) source;
            boolean isJUnit4 = id.getEngineId().orElse("").equals("junit-vintage");
            return Report.nameOf(method.getClassName()) + "/" + (isJUnit4 ? item.getDisplayName() : method.getMethodName());
        }
        return source instanceof ClassSource ? Report.nameOf(((ClassSource) source).getClassName()) : item.getDisplayName();
    }

    @Override
    public void testPlanExecutionStarted(TestPlan started) {
        plan = started;
    }

    @Override
    public void executionStarted(TestIdentifier item) {
        report.start();
    }

    @Override
    public void executionFinished(TestIdentifier item, TestExecutionResult result) {
        boolean isSkipped = result.getStatus() == TestExecutionResult.Status.ABORTED;
        Throwable error = result.getThrowable().orElse(null);
        String name = nameOf(item);
        if (item.isTest()) {
            String shown = item.getDisplayName();
            boolean isTheMethod = ("/" + name).endsWith("/" + shown.replaceFirst("\\(.*\\)$", ""));
            report.result(name, isTheMethod ? null : shown, isSkipped, error);
        } else if (error != null) {
            report.start();
            report.result(name + "/", null, isSkipped, error);
        }
    }
}
