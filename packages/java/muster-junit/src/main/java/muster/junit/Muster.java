package muster.junit;

import org.junit.jupiter.api.extension.ExtendWith;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Inherited;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Gives each test a fresh {@link muster.Broker}, as a parameter of the test, its constructor or its
 * set-up methods. When a test fails, the broker's report goes to standard error.
 */
@Documented
@Inherited
@Retention(RetentionPolicy.RUNTIME)
@Target({ElementType.TYPE, ElementType.METHOD})
@ExtendWith(MusterExtension.class)
public @interface Muster {
    /** Options of the command line. They follow those of the classes around this element. */
    String[] value() default {};

    /** The class's tests share one broker, but for those that have a @Muster of their own. */
    boolean perClass() default false;
}
