package procport.testing;

import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.springframework.util.ClassUtils;

/** Puts what a method returned or threw in the form of a case's {@code expect}. */
final class Outcomes {

    private Outcomes() {}

    static Map<String, Object> ofValue(Object value, Section shape) {
        Map<String, Object> outcome = new LinkedHashMap<>();
        if (shape.has("returns")) {
            outcome.put("returns", Values.flat(value));
        }
        Map<String, Object> out = new LinkedHashMap<>();
        shape.section("out").entries().forEach((name, component) -> {
            out.put(name, Values.flat(Server.outValue(Values.component(value, (String) component))));
        });
        outcome.put("out", out);
        List<Object> resultSets = new ArrayList<>();
        for (Section place : shape.sections("result_sets")) {
            Object found = place.has("component") ? Values.component(value, place.text("component")) : value;
            setsIn(found, place.text("shape"))
                    .forEach(rows -> resultSets.add(
                            ((List<?>) rows).stream().map(Values::row).toList()));
        }
        outcome.put("result_sets", resultSets);
        return outcome;
    }

    /** Empty for an exception that has no SQLSTATE, which the original can never give. */
    static Optional<Map<String, Object>> ofError(Throwable thrown) {
        for (Throwable cause = thrown; cause != null; cause = cause.getCause()) {
            // By its method, because only a project that raises errors has the class RoutineException.
            if (ClassUtils.hasMethod(cause.getClass(), "getSqlState")) {
                return error((String) Values.component(cause, "getSqlState"), cause.getMessage(), false);
            }
            if (cause instanceof SQLException failure && failure.getSQLState() != null) {
                return error(Server.stateOf(failure), Server.messageOf(failure), true);
            }
        }
        return Optional.empty();
    }

    private static Optional<Map<String, Object>> error(String state, String message, boolean fromServer) {
        Map<String, Object> error =
                Map.of("sqlstate", state, "message", Objects.requireNonNullElse(message, ""), "server", fromServer);
        return Optional.of(new LinkedHashMap<>(Map.of("error", error)));
    }

    private static List<?> setsIn(Object found, String shape) {
        return switch (shape) {
            case "value" -> List.of(Collections.singletonList(found));
            case "row" -> List.of(found == null ? List.of() : List.of(found));
            case "sets" -> found == null ? List.of() : (List<?>) found;
            default -> found == null ? List.of() : List.of(found);
        };
    }
}
