package procport.support;

import java.math.BigDecimal;
import java.time.DayOfWeek;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.time.temporal.IsoFields;
import java.time.temporal.Temporal;

/** The fields of dates, times and intervals, by the server's names for them. NULL in gives NULL out. */
public final class DateParts {

    private static final long SECONDS_PER_DAY = 86_400;
    /** 365.25 days. */
    private static final long SECONDS_PER_YEAR = 31_557_600;

    private DateParts() {}

    /** Seconds come with their fraction, and {@code dow} counts from 0 on Sunday. */
    public static BigDecimal extract(String field, Temporal value) {
        if (value == null) {
            return null;
        }
        if (value instanceof LocalTime time) {
            return extract(field, Dates.minus(time, LocalTime.MIDNIGHT));
        }
        LocalDateTime moment = Casts.toTimestamp(Dates.finite(value));
        return switch (field) {
            case "epoch" -> epoch(value);
            case "hour", "minute", "second", "millisecond", "microsecond" -> extract(field, moment.toLocalTime());
            default -> BigDecimal.valueOf(calendarField(field, moment.toLocalDate()));
        };
    }

    public static BigDecimal extract(String field, Interval span) {
        if (span == null) {
            return null;
        }
        long secondMicros = span.micros() % Interval.MINUTE;
        return switch (field) {
            case "year" -> BigDecimal.valueOf(span.months() / 12);
            case "month" -> BigDecimal.valueOf(span.months() % 12);
            case "day" -> BigDecimal.valueOf(span.days());
            case "hour" -> BigDecimal.valueOf(span.micros() / Interval.HOUR);
            case "minute" -> BigDecimal.valueOf(span.micros() / Interval.MINUTE % 60);
            case "second" -> BigDecimal.valueOf(secondMicros, 6);
            case "millisecond" -> BigDecimal.valueOf(secondMicros, 3);
            case "microsecond" -> BigDecimal.valueOf(secondMicros);
            case "epoch" -> BigDecimal.valueOf(span.micros(), 6).add(BigDecimal.valueOf(calendarSeconds(span)));
            default -> throw unknown(field);
        };
    }

    /** {@link #extract} as a double. */
    public static Double datePart(String field, Temporal value) {
        if (value instanceof LocalTime time) {
            return datePart(field, Dates.minus(time, LocalTime.MIDNIGHT));
        }
        if (value != null && field.equals("epoch")) {
            return epoch(value).movePointRight(6).doubleValue() / Interval.SECOND;
        }
        return value == null ? null : asDouble(field, extract(field, value));
    }

    public static Double datePart(String field, Interval span) {
        if (span != null && field.equals("epoch")) {
            return (double) span.micros() / Interval.SECOND
                    + span.months() / 12 * SECONDS_PER_YEAR
                    + span.months() % 12 * Interval.DAYS_PER_MONTH * SECONDS_PER_DAY
                    + span.days() * SECONDS_PER_DAY;
        }
        return span == null ? null : asDouble(field, extract(field, span));
    }

    /** A week starts on Monday. */
    public static LocalDateTime dateTrunc(String unit, LocalDateTime moment) {
        if (moment == null || Dates.isInfinite(moment.toLocalDate())) {
            return moment;
        }
        LocalDateTime day = moment.truncatedTo(ChronoUnit.DAYS);
        return switch (unit) {
            case "year" -> day.withDayOfYear(1);
            case "quarter" -> day.with(IsoFields.DAY_OF_QUARTER, 1);
            case "month" -> day.withDayOfMonth(1);
            case "week" -> day.with(DayOfWeek.MONDAY);
            case "day" -> day;
            case "hour" -> moment.truncatedTo(ChronoUnit.HOURS);
            case "minute" -> moment.truncatedTo(ChronoUnit.MINUTES);
            case "second" -> moment.truncatedTo(ChronoUnit.SECONDS);
            case "millisecond" -> moment.truncatedTo(ChronoUnit.MILLIS);
            case "microsecond" -> moment;
            default -> throw unknown(unit);
        };
    }

    /** Of a timestamptz or a date, in the session's zone. */
    public static OffsetDateTime dateTrunc(String unit, Temporal value) {
        if (value == null) {
            return null;
        }
        OffsetDateTime moment = Casts.toTimestamptz(value);
        LocalDateTime local = Casts.toTimestamp(moment);
        LocalDateTime start = dateTrunc(unit, local);
        boolean keepsOffset = unit.equals("hour") || unit.equals("minute") || unit.endsWith("second");
        return keepsOffset ? moment.minusNanos(ChronoUnit.NANOS.between(start, local)) : Casts.toTimestamptz(start);
    }

    /** There is no year 0: the year before 1 is -1. */
    static int calendarField(String field, LocalDate date) {
        int year = date.getYear();
        return switch (field) {
            case "year" -> withoutZero(year);
            case "quarter" -> date.get(IsoFields.QUARTER_OF_YEAR);
            case "month" -> date.getMonthValue();
            case "week" -> date.get(IsoFields.WEEK_OF_WEEK_BASED_YEAR);
            case "day" -> date.getDayOfMonth();
            case "dow" -> date.getDayOfWeek().getValue() % 7;
            case "isodow" -> date.getDayOfWeek().getValue();
            case "doy" -> date.getDayOfYear();
            case "isoyear" -> withoutZero(date.get(IsoFields.WEEK_BASED_YEAR));
            case "decade" -> Math.floorDiv(year, 10);
            case "century" -> withoutZero(Math.floorDiv(year + 99, 100));
            case "millennium" -> withoutZero(Math.floorDiv(year + 999, 1000));
            default -> throw unknown(field);
        };
    }

    private static BigDecimal epoch(Temporal value) {
        if (Dates.finite(value) instanceof LocalDate date) {
            return BigDecimal.valueOf(date.toEpochDay() * SECONDS_PER_DAY);
        }
        OffsetDateTime moment =
                value instanceof LocalDateTime local ? local.atOffset(ZoneOffset.UTC) : (OffsetDateTime) value;
        return BigDecimal.valueOf(moment.toEpochSecond()).add(BigDecimal.valueOf(moment.getNano() / 1000, 6));
    }

    private static long calendarSeconds(Interval span) {
        long days = (long) (span.months() % 12) * Interval.DAYS_PER_MONTH + span.days();
        return span.months() / 12 * SECONDS_PER_YEAR + days * SECONDS_PER_DAY;
    }

    /** The server adds the fraction to the whole seconds as doubles, which can move the last digit. */
    private static double asDouble(String field, BigDecimal exact) {
        long micros = exact.unscaledValue().longValue();
        return switch (field) {
            case "second" -> micros / Interval.SECOND + micros % Interval.SECOND / 1e6;
            case "millisecond" -> micros / Interval.SECOND * 1e3 + micros % Interval.SECOND / 1e3;
            default -> exact.doubleValue();
        };
    }

    private static int withoutZero(int count) {
        return count > 0 ? count : count - 1;
    }

    private static IllegalArgumentException unknown(String field) {
        return new IllegalArgumentException("Unknown date field: " + field);
    }
}
