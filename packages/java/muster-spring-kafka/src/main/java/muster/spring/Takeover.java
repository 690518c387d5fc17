package muster.spring;

import static java.lang.classfile.MethodTransform.transformingCode;
import static java.lang.constant.ConstantDescs.CD_Object;
import static java.lang.constant.ConstantDescs.CD_String;
import static java.lang.constant.ConstantDescs.CD_int;
import static java.lang.constant.ConstantDescs.CD_void;

import muster.Broker;
import muster.MusterException;

import java.io.IOException;
import java.io.InputStream;
import java.lang.classfile.*;
import java.lang.classfile.instruction.FieldInstruction;
import java.lang.classfile.instruction.InvokeInstruction;
import java.lang.constant.ClassDesc;
import java.lang.constant.MethodTypeDesc;
import java.lang.invoke.MethodHandles;
import java.util.List;

/**
 * Every way of embedding Kafka in a Spring test makes an EmbeddedKafkaKraftBroker. Before anything
 * loads that class, this defines it from Spring's own bytes, with the methods that touch Kafka's
 * server redirected to {@link Redirects}. That needs no agent, and no place on the class path.
 */
final class Takeover {
    private static final String PACKAGE = "org.springframework.kafka.test.";
    private static final ClassDesc BROKER = ClassDesc.of(PACKAGE + "EmbeddedKafkaKraftBroker");
    private static final ClassDesc REDIRECTS = ClassDesc.of("muster.spring.Redirects");
    private static final ClassLoader LOADER = Takeover.class.getClassLoader();

    private record Field(String name, ClassDesc type) {}

    /** What Redirects.start() takes after the broker itself. */
    private static final List<Field> START_FIELDS =
            List.of(
                    new Field("count", CD_int),
                    new Field("kafkaPorts", CD_int.arrayType()),
                    new Field("brokerProperties", ClassDesc.of("java.util.Properties")),
                    new Field("brokerListProperty", CD_String));

    private static final List<String> METHODS =
            List.of("start", "destroy", "getBrokersAsString", "getCluster");

    private static boolean isDone;

    private Takeover() {}

    /** Afterwards embedded brokers are muster, or else it has thrown. */
    static synchronized void ensure() {
        if (isDone || "false".equals(System.getProperty("muster.enabled"))) {
            return;
        }
        if (LOADER.getResource(fileOf("EmbeddedKafkaZKBroker")) != null) {
            throw refusal("it needs spring-kafka-test 4.0 or later", null);
        }
        try (InputStream original = LOADER.getResourceAsStream(fileOf(BROKER.displayName()))) {
            if (original != null) {
                Class<?> neighbour = Class.forName(PACKAGE + "EmbeddedKafkaBroker", false, LOADER);
                MethodHandles.privateLookupIn(neighbour, MethodHandles.lookup())
                        .defineClass(redirect(original.readAllBytes()));
                Thread.ofPlatform().name("muster-warm-up").daemon().start(Takeover::warmUp);
            } else if (LOADER.getResource(fileOf("EmbeddedKafkaBroker")) != null) {
                throw unknownVersion(BROKER.displayName());
            }
        } catch (LinkageError e) {
            throw refusal(
                    BROKER.displayName()
                            + " was loaded first; call muster.spring.EmbeddedMuster.takeOver()"
                            + " before whatever loads it",
                    e);
        } catch (IOException | ReflectiveOperationException e) {
            throw refusal(e.toString(), e);
        }
        isDone = true;
    }

    /** While the tests load, unpacks the program and loads the JDK's classes that run it. */
    private static void warmUp() {
        try {
            Broker.start().close();
        } catch (MusterException _) {
            // The first real start fails the same way, where a test can report it.
        }
    }

    private static String fileOf(String className) {
        return (PACKAGE + className).replace('.', '/') + ".class";
    }

    private static byte[] redirect(byte[] original) {
        ClassModel model = ClassFile.of().parse(original);
        checkShape(model);
        return ClassFile.of().transformClass(model, Takeover::redirectMember);
    }

    private static void redirectMember(ClassBuilder builder, ClassElement element) {
        switch (element) {
            case MethodModel method when METHODS.contains(name(method)) ->
                    builder.withMethodBody(
                            method.methodName(),
                            method.methodType(),
                            method.flags().flagsMask(),
                            code -> writeBody(name(method), code));
            case MethodModel method when name(method).startsWith("addTopics") ->
                    builder.transformMethod(method, transformingCode(Takeover::redirectCluster));
            case MethodModel method when name(method).equals("<clinit>") ->
                    builder.transformMethod(method, transformingCode(Takeover::skipProbes));
            default -> builder.with(element);
        }
    }

    private static void writeBody(String method, CodeBuilder code) {
        code.aload(0);
        switch (method) {
            case "start" -> {
                var type = MethodTypeDesc.of(CD_void, CD_Object);
                for (Field field : START_FIELDS) {
                    code.aload(0).getfield(BROKER, field.name(), field.type());
                    type = type.insertParameterTypes(type.parameterCount(), field.type());
                }
                code.invokestatic(REDIRECTS, method, type).return_();
            }
            case "destroy" -> call(code, method, CD_void).return_();
            case "getBrokersAsString" -> call(code, method, CD_String).areturn();
            default -> call(code, method, CD_void).aconst_null().areturn();
        }
    }

    /** These methods read the cluster field only to see that the broker has started. */
    private static void redirectCluster(CodeBuilder code, CodeElement element) {
        if (element instanceof FieldInstruction field && field.name().equalsString("cluster")) {
            call(code, "running", CD_Object);
        } else {
            code.with(element);
        }
    }

    /** Spring looks for Kafka's server classes, which takes longer than starting muster. */
    private static void skipProbes(CodeBuilder code, CodeElement element) {
        if (element instanceof InvokeInstruction call
                && call.name().equalsString("isPresent")
                && call.typeSymbol().parameterCount() == 2) {
            code.pop2().iconst_0();
        } else {
            code.with(element);
        }
    }

    private static CodeBuilder call(CodeBuilder code, String method, ClassDesc result) {
        return code.invokestatic(REDIRECTS, method, MethodTypeDesc.of(result, CD_Object));
    }

    /** A release that has moved these parts might start Kafka by some way that is left alone. */
    private static void checkShape(ClassModel model) {
        for (String wanted : METHODS) {
            if (model.methods().stream()
                    .noneMatch(method ->
                            name(method).equals(wanted)
                                    && method.methodTypeSymbol().parameterCount() == 0)) {
                throw unknownVersion(wanted + "()");
            }
        }
        for (Field wanted : START_FIELDS) {
            if (model.fields().stream()
                    .noneMatch(field ->
                            field.fieldName().equalsString(wanted.name())
                                    && field.fieldTypeSymbol().equals(wanted.type()))) {
                throw unknownVersion(wanted.name());
            }
        }
    }

    private static String name(MethodModel method) {
        return method.methodName().stringValue();
    }

    private static IllegalStateException unknownVersion(String part) {
        return refusal("this spring-kafka-test has no " + part + ", as 4.0 to 4.2 have", null);
    }

    private static IllegalStateException refusal(String reason, Throwable cause) {
        return new IllegalStateException(
                "muster-spring-kafka cannot replace embedded Kafka: "
                        + reason
                        + ". To test on Kafka, remove that dependency or set"
                        + " -Dmuster.enabled=false.",
                cause);
    }
}
