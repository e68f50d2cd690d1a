package procport.testing;

import java.util.TimeZone;
import org.junit.jupiter.api.extension.BeforeAllCallback;
import org.junit.jupiter.api.extension.ConditionEvaluationResult;
import org.junit.jupiter.api.extension.ExecutionCondition;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.springframework.util.StringUtils;

/** Skips a test class where no database is named, so that a plain build still works. */
final class NeedsDatabase implements ExecutionCondition, BeforeAllCallback {

    private static final String REASON = "JDBC_URL is not set. README.md says what database the tests need.";

    @Override
    public ConditionEvaluationResult evaluateExecutionCondition(ExtensionContext context) {
        if (StringUtils.hasText(System.getProperty("JDBC_URL", System.getenv("JDBC_URL")))) {
            return ConditionEvaluationResult.enabled("JDBC_URL is set");
        }
        // Maven shows how many tests were skipped, but not why.
        System.out.println(context.getDisplayName() + " is skipped: " + REASON);
        return ConditionEvaluationResult.disabled(REASON);
    }

    /** The answers were recorded in UTC, and the drivers take their time zone from the JVM. */
    @Override
    public void beforeAll(ExtensionContext context) {
        TimeZone.setDefault(TimeZone.getTimeZone("UTC"));
    }
}
