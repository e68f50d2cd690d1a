package procport.support;

import java.math.BigDecimal;
import java.sql.Time;
import java.sql.Timestamp;
import java.time.DateTimeException;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.temporal.Temporal;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The date at the start of a text, as the server reads it.
 *
 * @param value a LocalDate, or a LocalDateTime if the text has a time; null if it holds no real date
 * @param clean whether nothing but white space follows
 */
record DateText(Temporal value, boolean clean) {

    private static final DateText NONE = new DateText(null, false);
    private static final String FRACTION = "(?:\\.(\\d*))?";
    private static final Pattern DELIMITED = Pattern.compile("(\\d++)\\p{Punct}+(\\d++)\\p{Punct}+(\\d++)"
            + "(?:(?:T|[\\s\\p{Punct}]+)(\\d++)(?:\\p{Punct}+(\\d++)(?:\\p{Punct}+(\\d++)" + FRACTION + ")?)?)?");
    private static final String COMPACT_REST =
            "(\\d\\d)(\\d\\d?)(?:T?(\\d\\d?)(?:(\\d\\d?)(?:(\\d\\d?)" + FRACTION + ")?)?)?";
    private static final Pattern COMPACT = Pattern.compile("(\\d{4})" + COMPACT_REST);
    private static final Pattern COMPACT_SHORT_YEAR = Pattern.compile("(\\d\\d)" + COMPACT_REST);
    private static final Pattern ONLY_DIGITS = Pattern.compile("([\\dT]+)(?:\\.\\d*)?");
    private static final Pattern ZONE = Pattern.compile("[+-]\\d\\d:\\d\\d");

    static DateText read(String input) {
        String text = input.stripLeading();
        Matcher matcher = patternFor(text).matcher(text);
        if (!matcher.lookingAt()) {
            return NONE;
        }
        String rest = text.substring(matcher.end());
        if (matcher.group(6) != null && ZONE.matcher(rest).matches()) {
            throw Casts.beyondJava("'" + input + "', which depends on the session's time zone,");
        }
        try {
            int year = field(matcher, 1);
            boolean lacksCentury = matcher.group(1).length() == 2 || text.startsWith(".", 1);
            LocalDate date =
                    LocalDate.of(lacksCentury ? withCentury(year) : year, field(matcher, 2), field(matcher, 3));
            boolean clean = rest.matches(matcher.group(6) == null ? "[\\s\\p{Punct}]*" : "\\s*");
            if (year > Dates.LAST_YEAR) {
                return NONE;
            }
            if (matcher.group(4) == null) {
                return new DateText(date, clean);
            }
            LocalDateTime moment = date.atTime(field(matcher, 4), field(matcher, 5), field(matcher, 6));
            return new DateText(moment.plusNanos(nanos(matcher.group(7))), clean);
        } catch (DateTimeException | NumberFormatException notADate) {
            return NONE;
        }
    }

    /** A number such as 20240131 or 240131093000. */
    static DateText read(BigDecimal number) {
        String[] parts = number.toPlainString().split("\\.");
        int length = parts[0].length();
        if (number.signum() <= 0 || length > 14) {
            return NONE;
        }
        int width = length <= 6 ? 6 : length <= 8 ? 8 : length <= 12 ? 12 : 14;
        return read("0".repeat(width - length) + parts[0] + (width > 8 && parts.length > 1 ? "." + parts[1] : ""));
    }

    static int withCentury(int year) {
        return year + (year < 70 ? 2000 : 1900);
    }

    /** The digits after the point, rounded to microseconds. */
    static long nanos(String fraction) {
        return fraction == null ? 0 : (Long.parseLong((fraction + "0000000").substring(0, 7)) + 5) / 10 * 1000;
    }

    /** JDBC's old date classes as java.time; any other value as it is. */
    static Object modern(Object value) {
        if (value instanceof Timestamp moment) {
            return moment.toLocalDateTime();
        }
        if (value instanceof Time time) {
            return time.toLocalTime();
        }
        return value instanceof java.sql.Date date ? date.toLocalDate() : value;
    }

    static LocalDateTime moment(Temporal value) {
        return value instanceof LocalDate date ? date.atTime(LocalTime.MIDNIGHT) : (LocalDateTime) value;
    }

    private static Pattern patternFor(String text) {
        Matcher digits = ONLY_DIGITS.matcher(text);
        if (!digits.matches()) {
            return DELIMITED;
        }
        int length = digits.group(1).length();
        return length == 4 || length == 8 || length >= 14 ? COMPACT : COMPACT_SHORT_YEAR;
    }

    private static int field(Matcher matcher, int group) {
        return matcher.group(group) == null ? 0 : Integer.parseInt(matcher.group(group));
    }
}
