package procport.support;

import static java.time.temporal.ChronoUnit.DAYS;
import static java.time.temporal.ChronoUnit.MICROS;

import java.time.DateTimeException;
import java.time.Duration;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.temporal.Temporal;
import java.util.Locale;

/**
 * Arithmetic on dates and times. The session's zone is the JVM's, as the JDBC driver sets it, and infinity is the
 * MAX or MIN of its class, as the driver reads it. NULL in gives NULL out.
 */
public final class Dates {

    private static final LocalDate FIRST_DATE = LocalDate.of(-4713, 11, 24);
    private static final int LAST_YEAR_OF_DATES = 5_874_897;
    private static final int LAST_YEAR_OF_TIMESTAMPS = 294_276;
    /** The server counts time from here. */
    private static final LocalDateTime ORIGIN = LocalDateTime.of(2000, 1, 1, 0, 0);

    private Dates() {}

    public static LocalDate plusDays(LocalDate date, Integer days) {
        return date == null || days == null ? null : isInfinite(date) ? date : checked(date.plusDays(days));
    }

    public static LocalDate minusDays(LocalDate date, Integer days) {
        return date == null || days == null ? null : isInfinite(date) ? date : checked(date.minusDays(days));
    }

    /** {@code date - start}. */
    public static Integer daysSince(LocalDate date, LocalDate start) {
        return date == null || start == null ? null : (int) DAYS.between(finite(start), finite(date));
    }

    public static LocalDateTime plus(LocalDate date, LocalTime time) {
        return date == null || time == null ? null : date.atTime(time);
    }

    public static LocalDateTime plus(LocalDate date, Interval span) {
        return plus(Casts.toTimestamp(date), span);
    }

    /** Months first, keeping within the month: 31 January and a month is the last of February. */
    public static LocalDateTime plus(LocalDateTime moment, Interval span) {
        if (moment == null || span == null) {
            return null;
        }
        if (isInfinite(moment.toLocalDate())) {
            return moment;
        }
        return checked(moment.plusMonths(span.months()).plusDays(span.days()).plus(span.micros(), MICROS));
    }

    /** Months and days keep the time on the clock across a change of daylight saving; hours do not. */
    public static OffsetDateTime plus(OffsetDateTime moment, Interval span) {
        if (moment == null || span == null) {
            return null;
        }
        if (isInfinite(moment.toLocalDate())) {
            return moment;
        }
        OffsetDateTime result = moment;
        if (span.months() != 0) {
            result = Casts.toTimestamptz(plus(Casts.toTimestamp(result), Interval.ofMonths(span.months())));
        }
        if (span.days() != 0) {
            result = Casts.toTimestamptz(plus(Casts.toTimestamp(result), Interval.ofDays(span.days())));
        }
        return checked(result.toLocalDateTime().plus(span.micros(), MICROS)).atOffset(result.getOffset());
    }

    public static LocalTime plus(LocalTime time, Interval span) {
        return time == null || span == null ? null : time.plus(span.micros(), MICROS);
    }

    public static LocalDateTime minus(LocalDate date, Interval span) {
        return plus(date, Intervals.negated(span));
    }

    public static LocalDateTime minus(LocalDateTime moment, Interval span) {
        return plus(moment, Intervals.negated(span));
    }

    public static OffsetDateTime minus(OffsetDateTime moment, Interval span) {
        return plus(moment, Intervals.negated(span));
    }

    public static LocalTime minus(LocalTime time, Interval span) {
        return time == null || span == null ? null : time.minus(span.micros(), MICROS);
    }

    public static Interval minus(LocalTime end, LocalTime start) {
        return end == null || start == null ? null : new Interval(0, 0, MICROS.between(start, end));
    }

    /** In days and time, never months. */
    public static Interval minus(LocalDateTime end, LocalDateTime start) {
        return elapsed(start, end);
    }

    public static Interval minus(OffsetDateTime end, OffsetDateTime start) {
        return elapsed(start, end);
    }

    /** In years, months and days. A borrowed month has the length of the earlier one. */
    public static Interval age(Temporal end, Temporal start) {
        if (end == null || start == null) {
            return null;
        }
        if (Compare.lessThan(end, start)) {
            return Intervals.negated(age(start, end));
        }
        LocalDateTime to = Casts.toTimestamp(finite(end));
        LocalDateTime from = Casts.toTimestamp(finite(start));
        long micros = MICROS.between(from.toLocalTime(), to.toLocalTime());
        int days = to.getDayOfMonth() - from.getDayOfMonth() - (micros < 0 ? 1 : 0);
        int months = (to.getYear() - from.getYear()) * 12 + to.getMonthValue() - from.getMonthValue();
        if (days < 0) {
            days += from.toLocalDate().lengthOfMonth();
            months--;
        }
        return new Interval(months, days, Math.floorMod(micros, Interval.DAY));
    }

    /** A negative year is one BC. */
    public static LocalDate makeDate(Integer year, Integer month, Integer day) {
        if (year == null || month == null || day == null) {
            return null;
        }
        return date(year, month, day, year < 0 ? year + 1 : year);
    }

    public static LocalTime makeTime(Integer hour, Integer minute, Number seconds) {
        return hour == null || minute == null || seconds == null ? null : timeOfDay(clockMicros(hour, minute, seconds));
    }

    public static LocalDateTime makeTimestamp(
            Integer year, Integer month, Integer day, Integer hour, Integer minute, Number seconds) {
        if (year == null || month == null || day == null || hour == null || minute == null || seconds == null) {
            return null;
        }
        return checked(date(year, month, day, year).atStartOfDay().plus(clockMicros(hour, minute, seconds), MICROS));
    }

    /** From seconds since 1970. */
    public static OffsetDateTime fromEpoch(Number seconds) {
        if (seconds == null) {
            return null;
        }
        double value = seconds.doubleValue();
        if (Double.isNaN(value)) {
            throw new RoutineException("22008", "timestamp cannot be NaN");
        }
        if (Double.isInfinite(value)) {
            return value > 0 ? OffsetDateTime.MAX : OffsetDateTime.MIN;
        }
        double micros = Math.rint((value - ORIGIN.toEpochSecond(ZoneOffset.UTC)) * Interval.SECOND);
        LocalDateTime moment = ORIGIN.plus((long) micros, MICROS);
        if (!isInRange(moment)) {
            throw new RoutineException("22008", "timestamp out of range: \"" + sixDigits(value) + "\"");
        }
        return moment.atOffset(ZoneOffset.UTC);
    }

    /** The instant at which that zone's clocks show this time. */
    public static OffsetDateTime atTimeZone(LocalDateTime moment, String zone) {
        return moment == null ? null : zoned(moment, zoneNamed(zone));
    }

    /** What that zone's clocks show at this instant. */
    public static LocalDateTime atTimeZone(OffsetDateTime moment, String zone) {
        return moment == null ? null : local(moment, zoneNamed(zone));
    }

    /** As timestamp(digits). Halves go away from the year 2000. */
    public static LocalDateTime roundSeconds(LocalDateTime moment, int digits) {
        if (moment == null || isInfinite(moment.toLocalDate())) {
            return moment;
        }
        int step = (int) Math.pow(10, 9 - digits);
        LocalDateTime shifted = moment.plusNanos(step / 2 - (moment.isBefore(ORIGIN) ? 1 : 0));
        return shifted.withNano(shifted.getNano() / step * step);
    }

    public static OffsetDateTime roundSeconds(OffsetDateTime moment, int digits) {
        return moment == null ? null : zoned(roundSeconds(local(moment, ZoneOffset.UTC), digits), ZoneOffset.UTC);
    }

    /** A time that the clocks show twice is taken as the later. */
    static OffsetDateTime zoned(LocalDateTime moment, ZoneId zone) {
        if (isInfinite(moment.toLocalDate())) {
            return moment.getYear() > 0 ? OffsetDateTime.MAX : OffsetDateTime.MIN;
        }
        return moment.atZone(zone).withLaterOffsetAtOverlap().toOffsetDateTime();
    }

    static LocalDateTime local(OffsetDateTime moment, ZoneId zone) {
        return isInfinite(moment.toLocalDate())
                ? moment.toLocalDateTime()
                : moment.atZoneSameInstant(zone).toLocalDateTime();
    }

    static boolean isInfinite(LocalDate date) {
        return date.equals(LocalDate.MAX) || date.equals(LocalDate.MIN);
    }

    static <T extends Temporal> T finite(T moment) {
        if (isInfinite(LocalDate.from(moment))) {
            throw Errors.unsupported("This use of an infinite date");
        }
        return moment;
    }

    static LocalDate dateOrNull(int year, int month, int day) {
        try {
            return LocalDate.of(year, month, day);
        } catch (DateTimeException noSuchDay) {
            return null;
        }
    }

    static boolean isInRange(LocalDate date) {
        return !date.isBefore(FIRST_DATE) && date.getYear() <= LAST_YEAR_OF_DATES;
    }

    /** The server's 24:00:00 is LocalTime.MAX. */
    static LocalTime timeOfDay(long micros) {
        return micros == Interval.DAY ? LocalTime.MAX : LocalTime.ofNanoOfDay(micros * 1000);
    }

    private static boolean isInRange(LocalDateTime moment) {
        return isInRange(moment.toLocalDate()) && moment.getYear() <= LAST_YEAR_OF_TIMESTAMPS;
    }

    private static LocalDate checked(LocalDate date) {
        if (!isInRange(date)) {
            throw Errors.timeOutOfRange("date");
        }
        return date;
    }

    static LocalDateTime checked(LocalDateTime moment) {
        if (!isInRange(moment)) {
            throw Errors.timeOutOfRange("timestamp");
        }
        return moment;
    }

    private static LocalDate date(int year, int month, int day, int yearInMessage) {
        LocalDate date = year == 0 ? null : dateOrNull(year < 0 ? year + 1 : year, month, day);
        if (date == null || !isInRange(date)) {
            String shown = String.format(Locale.ROOT, "%d-%02d-%02d", yearInMessage, month, day);
            throw new RoutineException(
                    "22008", (date == null ? "date field value" : "date") + " out of range: " + shown);
        }
        return date;
    }

    private static Interval elapsed(Temporal start, Temporal end) {
        if (start == null || end == null) {
            return null;
        }
        long days =
                Duration.between(finite(start), finite(end)).abs().toDays() * (Compare.lessThan(end, start) ? -1 : 1);
        return new Interval(0, (int) days, MICROS.between(start.plus(days, DAYS), end));
    }

    private static long clockMicros(int hour, int minute, Number seconds) {
        double secondMicros = Math.rint(seconds.doubleValue() * Interval.SECOND);
        long micros = hour * Interval.HOUR + minute * Interval.MINUTE + (long) secondMicros;
        boolean isValid =
                hour >= 0 && minute >= 0 && minute < 60 && secondMicros >= 0 && secondMicros <= Interval.MINUTE;
        if (!isValid || micros > Interval.DAY) {
            String shown = sixDigits(seconds.doubleValue()).replaceFirst("^.$", "0$0");
            throw new RoutineException(
                    "22008",
                    String.format(Locale.ROOT, "time field value out of range: %d:%02d:%s", hour, minute, shown));
        }
        return micros;
    }

    /** As C prints a double with %g. */
    private static String sixDigits(double value) {
        return String.format(Locale.ROOT, "%g", value).replaceFirst("(?:\\.0*|(\\.\\d*?)0*)(e|$)", "$1$2");
    }

    private static ZoneId zoneNamed(String zone) {
        try {
            return ZoneId.of(zone);
        } catch (DateTimeException unknown) {
            throw Errors.invalidParameter("time zone \"" + zone + "\" not recognized");
        }
    }
}
