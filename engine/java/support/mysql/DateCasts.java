package procport.support;

import java.time.Duration;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.temporal.Temporal;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Conversions to MySQL's date and time types, with the rounding and the errors of strict mode. NULL stays NULL. */
public final class DateCasts {

    private static final int MICROSECONDS = 6;
    private static final LocalDateTime FIRST_TIMESTAMP = LocalDateTime.of(1970, 1, 1, 0, 0, 1);
    private static final LocalDateTime LAST_TIMESTAMP = LocalDateTime.of(2038, 1, 19, 3, 14, 7, 999_999_000);
    private static final Pattern CLOCK = Pattern.compile("(\\d{1,3}):(\\d\\d?)(?::(\\d\\d?))?(?:\\.(\\d*))?");
    private static final Pattern COMPACT_CLOCK = Pattern.compile("(\\d{0,3}?)(\\d{0,2}?)(\\d{0,2})(?:\\.(\\d*))?");

    private DateCasts() {}

    /** An assignment to a DATE, which rounds to the second before it drops the time. */
    public static LocalDate toDate(Object value) {
        return value == null
                ? null
                : round(DateText.moment(read(value, "date")), 0).toLocalDate();
    }

    public static LocalDateTime toDateTime(Object value) {
        return toDateTime(value, 0);
    }

    /** DATETIME(digits). */
    public static LocalDateTime toDateTime(Object value, int digits) {
        return value == null ? null : round(DateText.moment(read(value, "datetime")), digits);
    }

    /** A value as the argument of a date function: nothing is rounded away. */
    public static LocalDateTime asDateTime(Object value) {
        return toDateTime(value, MICROSECONDS);
    }

    /** The same where the server only warns: NULL for what is no date. */
    public static LocalDateTime dateTimeOrNull(Object value) {
        return value == null ? null : DateText.moment(find(value).value());
    }

    public static LocalDateTime toTimestamp(Object value) {
        return toTimestamp(value, 0);
    }

    /** TIMESTAMP(digits), which holds the years 1970 to 2038. Its limits are taken in UTC. */
    public static LocalDateTime toTimestamp(Object value, int digits) {
        LocalDateTime moment = toDateTime(value, digits);
        if (moment != null && (moment.isBefore(FIRST_TIMESTAMP) || moment.isAfter(LAST_TIMESTAMP))) {
            throw incorrect("datetime", value);
        }
        return moment;
    }

    public static LocalTime toTime(Object value) {
        return toTime(value, 0);
    }

    /** TIME(digits), as a time of day. */
    public static LocalTime toTime(Object value, int digits) {
        if (value == null) {
            return null;
        }
        long nanos = round(sinceMidnight(DateText.modern(value)).toNanos(), digits);
        if (nanos > LocalTime.MAX.toNanoOfDay()) {
            throw Casts.beyondJava(value);
        }
        return LocalTime.ofNanoOfDay(nanos);
    }

    static DateText find(Object value) {
        Object plain = DateText.modern(value);
        if (plain instanceof LocalTime) {
            throw Casts.beyondJava(plain + ", which takes the server's current date,");
        }
        if (plain instanceof Temporal date) {
            return new DateText(date, true);
        }
        return plain instanceof Number ? DateText.read(Casts.toDecimal(plain)) : DateText.read(Texts.text(plain));
    }

    static Temporal read(Object value, String type) {
        DateText found = find(value);
        if (!found.clean()) {
            throw incorrect(type, value);
        }
        return found.value();
    }

    private static Duration sinceMidnight(Object value) {
        if (value instanceof Temporal moment) {
            return Duration.ofNanos(Dates.time(moment).toNanoOfDay());
        }
        String text = Texts.text(value).strip();
        if (text.length() >= 12 && DateText.read(text).value() instanceof LocalDateTime) {
            return sinceMidnight(read(text, "time"));
        }
        if (text.matches("\\d\\d? +\\d[\\d:.]*")
                || (text.matches("-[\\d:.]+")
                        && !sinceMidnight(text.substring(1)).isZero())) {
            throw Casts.beyondJava(text);
        }
        Matcher clock = (text.contains(":") ? CLOCK : COMPACT_CLOCK).matcher(text);
        if (!clock.matches() || field(clock, 1) > 838 || field(clock, 2) > 59 || field(clock, 3) > 59) {
            throw incorrect("time", value);
        }
        return Duration.ofHours(field(clock, 1))
                .plusMinutes(field(clock, 2))
                .plusSeconds(field(clock, 3))
                .plusNanos(DateText.nanos(clock.group(4)));
    }

    private static int field(Matcher clock, int group) {
        return clock.group(group) == null ? 0 : Integer.parseInt("0" + clock.group(group));
    }

    private static LocalDateTime round(LocalDateTime moment, int digits) {
        return Dates.checked(moment.withNano(0).plusNanos(round(moment.getNano(), digits)));
    }

    private static long round(long nanos, int digits) {
        long unit = (long) Math.pow(10, 9 - digits);
        return (nanos + unit / 2) / unit * unit;
    }

    private static RoutineException incorrect(String type, Object value) {
        return new RoutineException("22007", 1292, "Incorrect " + type + " value: '" + Texts.text(value) + "'");
    }
}
