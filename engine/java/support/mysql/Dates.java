package procport.support;

import java.math.BigDecimal;
import java.time.DateTimeException;
import java.time.DayOfWeek;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.YearMonth;
import java.time.temporal.ChronoField;
import java.time.temporal.ChronoUnit;
import java.time.temporal.IsoFields;
import java.time.temporal.Temporal;
import java.time.temporal.TemporalField;
import java.time.temporal.WeekFields;

/**
 * MySQL's date functions, over LocalDate and LocalDateTime. NULL in gives NULL out. Adding months stops at the end of a
 * shorter month, and a result outside the years 0 to 9999 is an error.
 */
public final class Dates {

    static final int LAST_YEAR = 9999;

    /** TO_DAYS('1970-01-01'). */
    private static final int EPOCH_DAY = 719_528;

    private Dates() {}

    public static <T extends Temporal> T plusDays(T date, Number days) {
        return plus(date, days, ChronoUnit.DAYS);
    }

    public static <T extends Temporal> T minusDays(T date, Number days) {
        return minus(date, days, ChronoUnit.DAYS);
    }

    public static <T extends Temporal> T plusMonths(T date, Number months) {
        return plus(date, months, ChronoUnit.MONTHS);
    }

    public static <T extends Temporal> T minusMonths(T date, Number months) {
        return minus(date, months, ChronoUnit.MONTHS);
    }

    public static <T extends Temporal> T plusYears(T date, Number years) {
        return plus(date, years, ChronoUnit.YEARS);
    }

    public static <T extends Temporal> T minusYears(T date, Number years) {
        return minus(date, years, ChronoUnit.YEARS);
    }

    @SuppressWarnings("unchecked") // Temporal.plus keeps the class.
    public static <T extends Temporal> T plus(T date, Number amount, ChronoUnit unit) {
        if (date == null || amount == null) {
            return null;
        }
        try {
            return checked((T) date.plus(Casts.whole(amount).longValueExact(), unit));
        } catch (DateTimeException | ArithmeticException tooFar) {
            throw overflow();
        }
    }

    public static <T extends Temporal> T minus(T date, Number amount, ChronoUnit unit) {
        return plus(date, opposite(amount), unit);
    }

    /** A date given as text stays text, and has a time only if it had one or the unit is shorter than a day. */
    public static String plus(String date, Number amount, ChronoUnit unit) {
        return date == null ? null : plusAsText(DateCasts.read(date, "datetime"), amount, unit);
    }

    public static String minus(String date, Number amount, ChronoUnit unit) {
        return plus(date, opposite(amount), unit);
    }

    /** DATEDIFF: the later date comes first, and times are ignored. */
    public static Integer dateDiff(Temporal later, Temporal earlier) {
        return later == null || earlier == null ? null : (int) ChronoUnit.DAYS.between(date(earlier), date(later));
    }

    /** TIMESTAMPDIFF: complete units only, so from 31 December to 30 June is five months. */
    public static Long timestampDiff(ChronoUnit unit, Temporal from, Temporal to) {
        if (from == null || to == null) {
            return null;
        }
        LocalDateTime start = DateText.moment(from);
        LocalDateTime end = DateText.moment(to);
        if (unit != ChronoUnit.MONTHS && unit != ChronoUnit.YEARS) {
            return unit.between(start, end);
        }
        long months = end.isBefore(start) ? -completeMonths(end, start) : completeMonths(start, end);
        return unit == ChronoUnit.YEARS ? months / 12 : months;
    }

    public static LocalDate date(Temporal value) {
        return value == null ? null : LocalDate.from(value);
    }

    public static LocalTime time(Temporal value) {
        if (value == null) {
            return null;
        }
        return value instanceof LocalDate ? LocalTime.MIDNIGHT : LocalTime.from(value);
    }

    public static LocalDate lastDay(Temporal date) {
        return date == null ? null : YearMonth.from(date).atEndOfMonth();
    }

    public static Integer year(Temporal date) {
        return field(date, ChronoField.YEAR);
    }

    public static Integer quarter(Temporal date) {
        return field(date, IsoFields.QUARTER_OF_YEAR);
    }

    public static Integer month(Temporal date) {
        return field(date, ChronoField.MONTH_OF_YEAR);
    }

    public static Integer day(Temporal date) {
        return field(date, ChronoField.DAY_OF_MONTH);
    }

    public static Integer dayOfYear(Temporal date) {
        return field(date, ChronoField.DAY_OF_YEAR);
    }

    public static Integer hour(Temporal value) {
        return field(time(value), ChronoField.HOUR_OF_DAY);
    }

    public static Integer minute(Temporal value) {
        return field(time(value), ChronoField.MINUTE_OF_HOUR);
    }

    public static Integer second(Temporal value) {
        return field(time(value), ChronoField.SECOND_OF_MINUTE);
    }

    public static Integer microsecond(Temporal value) {
        return field(time(value), ChronoField.MICRO_OF_SECOND);
    }

    public static Integer timeToSec(Temporal value) {
        return field(time(value), ChronoField.SECOND_OF_DAY);
    }

    /** Sunday is 1. */
    public static Integer dayOfWeek(Temporal date) {
        return field(date, WeekFields.SUNDAY_START.dayOfWeek());
    }

    /** Monday is 0. */
    public static Integer weekday(Temporal date) {
        return date == null ? null : date.get(ChronoField.DAY_OF_WEEK) - 1;
    }

    /** WEEK, by the server's modes 0 to 7. */
    public static Integer week(Temporal date, int mode) {
        return field(
                date, (mode & 2) == 0 ? weeks(mode).weekOfYear() : weeks(mode).weekOfWeekBasedYear());
    }

    public static Integer yearWeek(Temporal date, int mode) {
        return date == null ? null : date.get(weeks(mode).weekBasedYear()) * 100 + week(date, mode | 2);
    }

    /** The month as a period, such as 202401. */
    public static Integer yearMonth(Temporal date) {
        return date == null ? null : year(date) * 100 + month(date);
    }

    public static Integer toDays(Temporal date) {
        return date == null ? null : (int) date(date).toEpochDay() + EPOCH_DAY;
    }

    /** NULL for a day before the first, or a year out of range. */
    public static LocalDate makeDate(Number year, Number dayOfYear) {
        if (year == null || dayOfYear == null) {
            return null;
        }
        int number = Casts.count(year);
        int day = Casts.count(dayOfYear);
        if (number < 0 || number > LAST_YEAR || day < 1) {
            return null;
        }
        LocalDate date = LocalDate.of(number < 100 ? DateText.withCentury(number) : number, 1, 1)
                .plusDays(day - 1);
        return date.getYear() > LAST_YEAR ? null : date;
    }

    public static Long periodAdd(Number period, Number months) {
        if (period == null || months == null) {
            return null;
        }
        long sum = monthsOf(period, "period_add") + Casts.count(months);
        return sum / 12 * 100 + sum % 12 + 1;
    }

    public static Long periodDiff(Number later, Number earlier) {
        return later == null || earlier == null
                ? null
                : monthsOf(later, "period_diff") - monthsOf(earlier, "period_diff");
    }

    static String plusAsText(Temporal date, Number amount, ChronoUnit unit) {
        return Texts.text(plus(unit.isTimeBased() ? DateText.moment(date) : date, amount, unit));
    }

    static BigDecimal opposite(Number amount) {
        return amount == null ? null : Casts.whole(amount).negate();
    }

    static <T extends Temporal> T checked(T date) {
        if (year(date) < 0 || year(date) > LAST_YEAR) {
            throw overflow();
        }
        return date;
    }

    private static long monthsOf(Number period, String function) {
        long value = Casts.whole(period).longValue();
        if (value <= 0 || value % 100 < 1 || value % 100 > 12) {
            throw new RoutineException("HY000", 1210, "Incorrect arguments to " + function);
        }
        long year = value / 100;
        return (year < 100 ? DateText.withCentury((int) year) : year) * 12 + value % 100 - 1;
    }

    private static long completeMonths(LocalDateTime start, LocalDateTime end) {
        long months = ChronoUnit.MONTHS.between(YearMonth.from(start), YearMonth.from(end));
        int days = end.getDayOfMonth() - start.getDayOfMonth();
        return days < 0 || (days == 0 && end.toLocalTime().isBefore(start.toLocalTime())) ? months - 1 : months;
    }

    private static WeekFields weeks(int mode) {
        boolean fromMonday = (mode & 1) != 0;
        boolean wholeFirstWeek = fromMonday == ((mode & 4) != 0);
        return WeekFields.of(fromMonday ? DayOfWeek.MONDAY : DayOfWeek.SUNDAY, wholeFirstWeek ? 7 : 4);
    }

    private static Integer field(Temporal value, TemporalField field) {
        return value == null ? null : value.get(field);
    }

    private static RoutineException overflow() {
        return new RoutineException("22008", 1441, "Datetime function: datetime field overflow");
    }
}
