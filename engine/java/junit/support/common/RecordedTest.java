package procport.testing;

import static org.junit.jupiter.api.Assertions.fail;

import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.parallel.ResourceLock;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.test.context.SpringBootTest;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.Import;

/** Holds a service to the original's recorded answers. No transaction is opened here: a method must open its own. */
@ExtendWith(NeedsDatabase.class)
@SpringBootTest(
        properties = {
            // Whatever the application is set to use, the tests run only where JDBC_URL says.
            "spring.datasource.url=${JDBC_URL}",
            "spring.datasource.username=${JDBC_USER:}",
            "spring.datasource.password=${JDBC_PASSWORD:}",
            "spring.datasource.hikari.minimum-idle=0",
            "spring.main.banner-mode=off",
            "logging.level.root=warn"
        })
@Import(TestDatabase.class)
@ResourceLock("database")
public abstract class RecordedTest {

    @Autowired
    private TestDatabase database;

    @Autowired
    private ApplicationContext application;

    @BeforeAll
    static void refuseDatabaseWithRows(@Autowired TestDatabase database) throws SQLException {
        database.requireEmpty();
    }

    /** For a method that returns nothing. */
    protected final void assertAsRecorded(RecordedCase recorded, Runnable call) throws Exception {
        assertAsRecorded(recorded, () -> {
            call.run();
            return null;
        });
    }

    /** Fills the tables, makes the call, and compares its answer and the rows that it changed with the record. */
    protected final void assertAsRecorded(RecordedCase recorded, Callable<?> call) throws Exception {
        try (TestDatabase.Filling tables = database.fill(recorded.session(), recorded.given())) {
            for (Section earlier : recorded.earlierCalls()) {
                outcomeOf(recorded, () -> invoke(earlier), Section.of(null));
            }
            Map<String, Object> outcome = outcomeOf(recorded, call, recorded.answerShape());
            if (recorded.hasFixedAnswer()) {
                outcome.put("tables", tables.changes());
                List<String> found = Differences.between(recorded.expected(), Section.of(outcome));
                if (!found.isEmpty()) {
                    fail(recorded.place() + " differs from the original:\n  " + String.join("\n  ", found));
                }
            }
        }
    }

    private static Map<String, Object> outcomeOf(RecordedCase recorded, Callable<?> call, Section shape) {
        Object value;
        try {
            value = call.call();
        } catch (Exception thrown) {
            return Outcomes.ofError(thrown)
                    .orElseThrow(() -> new AssertionError(recorded.place() + " throws " + thrown, thrown));
        }
        return Outcomes.ofValue(value, shape);
    }

    private Object invoke(Section call) throws Exception {
        Class<?> service = Class.forName(call.text("service"));
        Section arguments = call.section("arguments");
        Method method = Arrays.stream(service.getMethods())
                .filter(each -> each.getName().equals(call.text("method")))
                .filter(each -> each.getParameterCount() == arguments.entries().size())
                .findFirst()
                .orElseThrow(() -> new NoSuchMethodException(service.getName() + "." + call.text("method")));
        List<Object> values = Parameters.convert(arguments, List.of(method.getGenericParameterTypes()));
        try {
            return method.invoke(application.getBean(service), values.toArray());
        } catch (InvocationTargetException wrapper) {
            throw wrapper.getCause() instanceof Exception thrown ? thrown : wrapper;
        }
    }
}
