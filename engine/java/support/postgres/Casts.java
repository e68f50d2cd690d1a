package procport.support;

import java.math.BigDecimal;
import java.math.MathContext;
import java.math.RoundingMode;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.ZoneId;
import java.util.List;
import java.util.Locale;
import java.util.UUID;

/**
 * Casts and assignments, with the server's rounding, limits and errors. NULL stays NULL. Where two types have no
 * cast, the value is printed and read back, as PL/pgSQL does.
 */
public final class Casts {

    private static final MathContext REAL_DIGITS = new MathContext(6, RoundingMode.HALF_EVEN);
    private static final MathContext DOUBLE_DIGITS = new MathContext(15, RoundingMode.HALF_EVEN);

    private Casts() {}

    /** As numeric(precision, scale): halves round away from zero, and too many whole digits are an error. */
    public static BigDecimal numeric(Object value, int precision, int scale) {
        if (value == null) {
            return null;
        }
        BigDecimal rounded = toNumeric(value).setScale(scale, RoundingMode.HALF_UP);
        if (rounded.precision() > precision) {
            throw new RoutineException("22003", "numeric field overflow");
        }
        return Numbers.decimal(rounded);
    }

    /** As varchar(length): only blanks may be cut off. */
    public static String varchar(String value, int length) {
        return fitted(value, length, "character varying");
    }

    /** As char(length): padded with blanks, and only blanks may be cut off. */
    public static String character(String value, int length) {
        return Strings.rpad(fitted(value, length, "character"), length);
    }

    public static String toText(Object value) {
        return value instanceof Boolean ? value.toString() : Texts.output(value);
    }

    public static Integer toSmallint(Object value) {
        return value == null ? null : (int) whole(value, Short.SIZE, "smallint");
    }

    /** Rounds; it does not truncate. */
    public static Integer toInteger(Object value) {
        if (value instanceof Boolean truth) {
            return truth ? 1 : 0;
        }
        return value == null ? null : (int) whole(value, Integer.SIZE, "integer");
    }

    public static Long toBigint(Object value) {
        return value == null ? null : whole(value, Long.SIZE, "bigint");
    }

    public static BigDecimal toNumeric(Object value) {
        if (isFloat(value) && Double.isFinite(((Number) value).doubleValue())) {
            BigDecimal exact = new BigDecimal(((Number) value).doubleValue());
            return Numbers.decimal(exact.round(value instanceof Float ? REAL_DIGITS : DOUBLE_DIGITS)
                    .stripTrailingZeros());
        }
        if (value instanceof Number number && !isFloat(number)) {
            return Numbers.decimal(number);
        }
        return value == null ? null : NumberText.parseDecimal(Texts.output(value));
    }

    public static BigDecimal toMoney(Object value) {
        if (value instanceof Number) {
            return Money.checked(toNumeric(value), "bigint");
        }
        return value == null ? null : Money.parse(Texts.output(value));
    }

    public static Float toReal(Object value) {
        if (value instanceof Double number) {
            return Floats.narrow(number);
        }
        return value == null ? null : (float) NumberText.parseFloat(Texts.output(value), true);
    }

    public static Double toDouble(Object value) {
        if (value instanceof Number number && !(value instanceof BigDecimal)) {
            return number.doubleValue();
        }
        return value == null ? null : NumberText.parseFloat(Texts.output(value), false);
    }

    public static Boolean toBoolean(Object value) {
        if (value == null) {
            return null;
        }
        if (value instanceof Integer number) {
            return number != 0;
        }
        String text = Texts.output(value);
        return switch (text.trim().toLowerCase(Locale.ROOT)) {
            case "t", "tr", "tru", "true", "y", "ye", "yes", "on", "1" -> true;
            case "f", "fa", "fal", "fals", "false", "n", "no", "of", "off", "0" -> false;
            default -> throw Errors.invalidInput("boolean", text);
        };
    }

    public static LocalDate toDate(Object value) {
        if (value == null || value instanceof LocalDate) {
            return (LocalDate) value;
        }
        return isMoment(value) ? toTimestamp(value).toLocalDate() : DateText.parseDate(Texts.output(value));
    }

    public static LocalTime toTime(Object value) {
        if (value == null || value instanceof LocalTime) {
            return (LocalTime) value;
        }
        if (value instanceof Interval span) {
            return Dates.plus(LocalTime.MIDNIGHT, span);
        }
        return isMoment(value) ? toTimestamp(value).toLocalTime() : DateText.parseTime(Texts.output(value));
    }

    /** A timestamptz becomes the time on the clocks of the session's zone. */
    public static LocalDateTime toTimestamp(Object value) {
        if (value == null || value instanceof LocalDateTime) {
            return (LocalDateTime) value;
        }
        if (value instanceof LocalDate date) {
            return date.equals(LocalDate.MAX) ? LocalDateTime.MAX : date.atStartOfDay();
        }
        if (value instanceof OffsetDateTime moment) {
            return Dates.local(moment, ZoneId.systemDefault());
        }
        return DateText.parseTimestamp(Texts.output(value));
    }

    /** A value without a zone is read in the session's. */
    public static OffsetDateTime toTimestamptz(Object value) {
        if (value == null || value instanceof OffsetDateTime) {
            return (OffsetDateTime) value;
        }
        if (value instanceof LocalDate || value instanceof LocalDateTime) {
            return Dates.zoned(toTimestamp(value), ZoneId.systemDefault());
        }
        return DateText.parseTimestamptz(Texts.output(value));
    }

    public static Interval toInterval(Object value) {
        return value instanceof Interval span ? span : Interval.parse(Texts.output(value));
    }

    public static byte[] toBytes(Object value) {
        return value == null || value instanceof byte[] ? (byte[]) value : Bytes.parse(Texts.output(value));
    }

    public static UUID toUuid(Object value) {
        if (value == null) {
            return null;
        }
        String text = Texts.output(value);
        String digits = text.replaceFirst("^\\{(.*)}\\z", "$1");
        if (!digits.matches("(\\p{XDigit}{4}-?){7}\\p{XDigit}{4}")) {
            throw Errors.invalidInput("uuid", text);
        }
        return UUID.fromString(digits.replace("-", "").replaceFirst("(.{8})(.{4})(.{4})(.{4})", "$1-$2-$3-$4-"));
    }

    public static String toEnum(Object value, String type, String... labels) {
        String label = Texts.output(value);
        if (label != null && !List.of(labels).contains(label)) {
            throw new RoutineException("22P02", "invalid input value for enum " + type + ": \"" + label + "\"");
        }
        return label;
    }

    static boolean isFloat(Object value) {
        return value instanceof Double || value instanceof Float;
    }

    private static boolean isMoment(Object value) {
        return value instanceof LocalDateTime || value instanceof OffsetDateTime;
    }

    private static long whole(Object value, int bits, String type) {
        if (!(value instanceof Number number)) {
            return NumberText.parseWhole(Texts.output(value), bits, type);
        }
        if (isFloat(number) && !Double.isFinite(number.doubleValue())) {
            throw Errors.outOfRange(type);
        }
        BigDecimal rounded = isFloat(number)
                ? new BigDecimal(Math.rint(number.doubleValue()))
                : Numbers.decimal(number).setScale(0, RoundingMode.HALF_UP);
        if (rounded.toBigInteger().bitLength() >= bits) {
            throw Errors.outOfRange(type);
        }
        return rounded.longValue();
    }

    private static String fitted(String value, int length, String type) {
        if (value != null && Strings.length(Strings.rtrim(value)) > length) {
            throw new RoutineException("22001", "value too long for type " + type + "(" + length + ")");
        }
        return Strings.left(value, length);
    }
}
