package procport.testing;

import java.lang.reflect.Method;
import java.math.BigDecimal;
import java.math.MathContext;
import java.math.RoundingMode;
import java.sql.Time;
import java.sql.Timestamp;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.springframework.util.ClassUtils;
import org.springframework.util.ReflectionUtils;

/** Writes a value in the one text form that the case files use. */
final class Values {

    private static final Pattern FRACTION = Pattern.compile("\\.(\\d+)");
    private static final Map<Object, String> INFINITIES = Map.of(
            LocalDate.MAX, "infinity",
            LocalDate.MIN, "-infinity",
            LocalDateTime.MAX, "infinity",
            LocalDateTime.MIN, "-infinity",
            OffsetDateTime.MAX, "infinity",
            OffsetDateTime.MIN, "-infinity");
    private static final Map<Character, String> ESCAPES =
            Map.of('"', "\\\"", '\\', "\\\\", '\n', "\\n", '\r', "\\r", '\t', "\\t", '\b', "\\b", '\f', "\\f");

    private Values() {}

    /** Null for NULL, and a JSON list for an array or a composite. */
    static String flat(Object value) {
        if (value == null) {
            return null;
        }
        List<?> parts = partsOf(value);
        return parts == null
                ? text(value)
                : parts.stream().map(Values::json).collect(Collectors.joining(", ", "[", "]"));
    }

    /** The columns of a row, which is a record, a row of dynamic SQL or one value. */
    static List<String> row(Object row) {
        boolean hasColumns = row instanceof Record
                || row instanceof List && row.getClass().getSimpleName().equals("DynamicRow");
        List<?> columns = hasColumns ? partsOf(row) : null;
        return (columns == null ? Stream.of(row) : columns.stream())
                .map(Values::flat)
                .toList();
    }

    static Object component(Object record, String name) {
        if (record == null) {
            return null;
        }
        Method accessor = ClassUtils.getMethod(record.getClass(), name, new Class<?>[0]);
        ReflectionUtils.makeAccessible(accessor);
        return ReflectionUtils.invokeMethod(accessor, record);
    }

    /** Plain notation, with no trailing zeros. */
    static String number(String written) {
        return written.matches("NaN|-?Infinity")
                ? written
                : new BigDecimal(written).stripTrailingZeros().toPlainString();
    }

    /** The fewest digits that read back as the same value. */
    static String shortest(double value, Predicate<String> readsBack) {
        int digits = 1;
        while (Double.isFinite(value) && !readsBack.test(rounded(value, digits))) {
            digits++;
        }
        return rounded(value, digits);
    }

    static String rounded(double value, int digits) {
        MathContext precision = new MathContext(digits, RoundingMode.HALF_EVEN);
        return number(Double.isFinite(value) ? new BigDecimal(value, precision).toString() : Double.toString(value));
    }

    /** A time or timestamp with no fraction, or with six digits. */
    static String withMicroseconds(String time) {
        return FRACTION.matcher(time).replaceFirst(fraction -> {
            String digits = (fraction.group(1) + "00000000").substring(0, 9);
            return Integer.parseInt(digits) == 0 ? "" : "." + digits.replaceFirst("000$", "");
        });
    }

    static String quoted(String text) {
        StringBuilder written = new StringBuilder("\"");
        for (char each : text.toCharArray()) {
            written.append(ESCAPES.getOrDefault(each, each < ' ' ? "\\u%04x".formatted((int) each) : "" + each));
        }
        return written.append('"').toString();
    }

    /** Null for a value that has none. A record that can be parsed from text, such as an interval, is one value. */
    private static List<?> partsOf(Object value) {
        if (value instanceof Object[] array) {
            return Arrays.asList(array);
        }
        if (value instanceof Record && ClassUtils.getStaticMethod(value.getClass(), "parse", String.class) == null) {
            return Arrays.stream(value.getClass().getRecordComponents())
                    .map(each -> component(value, each.getName()))
                    .toList();
        }
        return value instanceof List<?> list ? list : null;
    }

    private static String json(Object value) {
        if (value == null) {
            return "null";
        }
        return partsOf(value) == null ? quoted(text(value)) : flat(value);
    }

    private static String text(Object value) {
        if (INFINITIES.containsKey(value)) {
            return INFINITIES.get(value);
        }
        if (value instanceof Double number) {
            return shortest(number, text -> Double.parseDouble(text) == number);
        }
        if (value instanceof Float number) {
            return Server.floatText(number);
        }
        if (value instanceof Number) {
            return number(value.toString());
        }
        if (value instanceof Boolean truth) {
            return truth ? "1" : "0";
        }
        if (value instanceof byte[] bytes) {
            return "\\x" + HexFormat.of().formatHex(bytes);
        }
        if (value instanceof OffsetDateTime instant) {
            return text(instant.withOffsetSameInstant(ZoneOffset.UTC).toLocalDateTime()) + "+00:00";
        }
        if (value instanceof LocalDateTime timestamp) {
            return timestamp.toLocalDate() + " " + text(timestamp.toLocalTime());
        }
        if (value instanceof LocalTime time) {
            return withMicroseconds(DateTimeFormatter.ISO_LOCAL_TIME.format(time));
        }
        // What a driver gives for a column whose type is known only when the query runs.
        if (value instanceof Timestamp timestamp) {
            return text(timestamp.toLocalDateTime());
        }
        return value instanceof Time time ? text(time.toLocalTime()) : value.toString();
    }
}
