package muster.junit;

import static org.junit.platform.commons.support.AnnotationSupport.findAnnotation;

import muster.Broker;

import org.junit.jupiter.api.extension.AfterAllCallback;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.ParameterContext;
import org.junit.jupiter.api.extension.ParameterResolutionException;
import org.junit.jupiter.api.extension.ParameterResolver;
import org.opentest4j.TestAbortedException;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Starts a broker when it is first asked for. JUnit closes it with the store that holds it. */
final class MusterExtension implements ParameterResolver, AfterEachCallback, AfterAllCallback {
    private record Annotated(ExtensionContext context, Muster annotation) {}

    @Override
    public ExtensionContextScope getTestInstantiationExtensionContextScope(ExtensionContext root) {
        return ExtensionContextScope.TEST_METHOD;
    }

    @Override
    public boolean supportsParameter(ParameterContext parameter, ExtensionContext context) {
        return parameter.getParameter().getType() == Broker.class;
    }

    @Override
    public Broker resolveParameter(ParameterContext parameter, ExtensionContext context) {
        ExtensionContext owner =
                owner(context)
                        .orElseThrow(() ->
                                new ParameterResolutionException(
                                        "each test has a broker of its own, so there is none yet;"
                                                + " for one that the class shares, write"
                                                + " @Muster(perClass = true)"));
        synchronized (owner) {
            Broker broker = started(owner).orElseGet(() -> Broker.start(options(owner)));
            store(owner).put(Broker.class, broker);
            return broker;
        }
    }

    @Override
    public void afterEach(ExtensionContext context) {
        reportFailure(context);
    }

    @Override
    public void afterAll(ExtensionContext context) {
        reportFailure(context);
    }

    private static void reportFailure(ExtensionContext context) {
        context.getExecutionException()
                .filter(thrown -> !(thrown instanceof TestAbortedException))
                .flatMap(_ -> owner(context))
                .flatMap(MusterExtension::started)
                .ifPresent(broker -> System.err.print(broker.report()));
    }

    /** The test or class that this context's broker lives as long as. */
    private static Optional<ExtensionContext> owner(ExtensionContext context) {
        List<Annotated> around = annotated(context);
        if (!around.isEmpty() && around.getLast().annotation().perClass()) {
            return Optional.of(around.getLast().context());
        }
        return context.getTestMethod().map(_ -> context);
    }

    private static String[] options(ExtensionContext context) {
        var options = new ArrayList<String>();
        for (Annotated each : annotated(context)) {
            options.addAll(List.of(each.annotation().value()));
        }
        return options.toArray(new String[0]);
    }

    /** Outermost first. A parameterized test and its runs share an element, which counts once. */
    private static List<Annotated> annotated(ExtensionContext context) {
        Optional<ExtensionContext> parent = context.getParent();
        List<Annotated> around = parent.isPresent() ? annotated(parent.get()) : new ArrayList<>();
        if (!context.getElement().equals(parent.flatMap(ExtensionContext::getElement))) {
            findAnnotation(context.getElement(), Muster.class)
                    .ifPresent(annotation -> around.add(new Annotated(context, annotation)));
        }
        return around;
    }

    private static Optional<Broker> started(ExtensionContext owner) {
        return Optional.ofNullable(store(owner).get(Broker.class, Broker.class));
    }

    private static ExtensionContext.Store store(ExtensionContext owner) {
        return owner.getStore(ExtensionContext.Namespace.create(Muster.class, owner.getUniqueId()));
    }
}
