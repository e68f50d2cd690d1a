package procport.support;

import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads the text of one interval. */
final class IntervalParser {

    private static final Pattern FIELD =
            Pattern.compile("([-+]\\s*)?(\\d+:[\\d:.]*|\\d+-[\\d-]*|\\d[\\d.]*|\\.\\d+)|[a-z]+");
    private static final Pattern AMOUNT = Pattern.compile("([-+]?)(\\d*)(\\.\\d*)?");
    private static final Pattern CLOCK = Pattern.compile("([-+]?)(\\d+):(\\d+)(?::(\\d+))?(\\.\\d+)?");
    private static final Pattern YEARS_AND_MONTHS = Pattern.compile("([-+]?)(\\d+)-(\\d+)");
    private static final Pattern ISO =
            Pattern.compile("P(?=.)(NY)?(NM)?(NW)?(ND)?(?:T(NH)?(NM)?(NS)?)?".replace("N", "-?\\d+(?:\\.\\d+)?"));
    private static final List<Unit> ISO_UNITS =
            List.of(Unit.YEAR, Unit.MONTH, Unit.WEEK, Unit.DAY, Unit.HOUR, Unit.MINUTE, Unit.SECOND);

    /** Each is a number of months, of days or of microseconds. The server reads ten letters of a name. */
    private enum Unit {
        MICROSECOND(0, 0, 1, "us|usecs?|useconds?|microsecon.*"),
        MILLISECOND(0, 0, 1000, "ms|msecs?|mseconds?|millisecon.*"),
        SECOND(0, 0, Interval.SECOND, "s|secs?|seconds?"),
        MINUTE(0, 0, Interval.MINUTE, "m|mins?|minutes?"),
        HOUR(0, 0, Interval.HOUR, "h|hrs?|hours?"),
        DAY(0, 1, 0, "d|days?"),
        WEEK(0, 7, 0, "w|weeks?"),
        MONTH(1, 0, 0, "mons?|months?"),
        YEAR(12, 0, 0, "y|yrs?|years?"),
        DECADE(120, 0, 0, "decs?|decades?"),
        CENTURY(1200, 0, 0, "c|cent|century|centuries"),
        MILLENNIUM(12000, 0, 0, "mils?|millennia|millennium.*");

        private final int months;
        private final int days;
        private final long micros;
        private final String names;

        Unit(int months, int days, long micros, String names) {
            this.months = months;
            this.days = days;
            this.micros = micros;
            this.names = names;
        }
    }

    private final String text;
    private final Set<Unit> seen = EnumSet.noneOf(Unit.class);
    private long months;
    private int days;
    private long micros;

    IntervalParser(String text) {
        this.text = text;
    }

    Interval parse() {
        try {
            Matcher iso = ISO.matcher(text);
            if (iso.matches()) {
                readIso(iso);
            } else {
                readFields(text.toLowerCase(Locale.ROOT));
            }
        } catch (ArithmeticException | NumberFormatException overflow) {
            throw new RoutineException("22015", "interval field value out of range: \"" + text + "\"");
        }
        if (months != (int) months) {
            throw Errors.timeOutOfRange("interval");
        }
        return new Interval((int) months, days, micros);
    }

    private void readIso(Matcher iso) {
        for (int group = 1; group <= iso.groupCount(); group++) {
            if (iso.group(group) != null) {
                addAmount(iso.group(group).replaceFirst(".$", ""), ISO_UNITS.get(group - 1));
            }
        }
    }

    /** From the right, since a unit follows its amount. */
    private void readFields(String lowered) {
        if (lowered.matches("\\s*[-+]?infinity\\s*")) {
            throw Errors.unsupported("An infinite interval");
        }
        List<String> fields = new ArrayList<>();
        String between = FIELD.matcher(lowered).replaceAll(field -> {
            fields.add(field.group().replaceAll("\\s", ""));
            return "";
        });
        require(between.matches("[\\s\\p{Punct}&&[^-+.]]*"));
        boolean isAgo = !fields.isEmpty() && fields.get(fields.size() - 1).equals("ago");
        Unit unit = isAgo ? null : Unit.SECOND;
        boolean needsAmount = false;
        for (int index = fields.size() - (isAgo ? 2 : 1); index >= 0; index--) {
            String field = fields.get(index);
            boolean isUnit = Character.isLetter(field.charAt(0));
            if (isUnit) {
                require(!needsAmount);
                unit = unitNamed(field);
            } else if (field.contains(":")) {
                addClock(field);
                unit = Unit.DAY;
            } else if (field.lastIndexOf('-') > 0) {
                addYearsAndMonths(field);
                unit = Unit.MONTH;
            } else {
                require(unit != null);
                addAmount(field, unit);
                unit = unit == Unit.HOUR ? Unit.DAY : unit;
            }
            needsAmount = isUnit;
        }
        require(!needsAmount && !seen.isEmpty());
        if (isAgo) {
            months = -months;
            days = Math.negateExact(days);
            micros = Math.negateExact(micros);
        }
    }

    private Unit unitNamed(String name) {
        for (Unit unit : Unit.values()) {
            if (name.matches(unit.names)) {
                return unit;
            }
        }
        throw Errors.invalidTime("interval", text);
    }

    /** A fraction spills into the smaller fields, but that of a year no further than months. */
    private void addAmount(String field, Unit unit) {
        Matcher parts = matched(AMOUNT, field);
        long whole = Long.parseLong(parts.group(1) + "0" + parts.group(2));
        double fraction = parts.group(3) == null ? 0 : Double.parseDouble(parts.group(1) + "0" + parts.group(3));
        if (unit.months > 0) {
            months += (long) Math.toIntExact(whole) * unit.months;
            months += unit == Unit.MONTH ? 0 : (long) Math.rint(fraction * unit.months);
        }
        double spilledDays = fraction * (unit == Unit.MONTH ? Interval.DAYS_PER_MONTH : unit.days);
        days = Math.addExact(days, Math.toIntExact(Math.multiplyExact(whole, unit.days) + (long) spilledDays));
        double spilledMicros = spilledDays % 1 * Interval.DAY + fraction * unit.micros;
        micros = Math.addExact(micros, Math.multiplyExact(whole, unit.micros));
        micros = Math.addExact(micros, (long) spilledMicros + (long) Math.rint(spilledMicros % 1));
        require(seen.add(unit));
    }

    private void addClock(String field) {
        Matcher parts = matched(CLOCK, field);
        // With a fraction, two numbers are minutes and seconds.
        boolean hasHours = parts.group(4) != null || parts.group(5) == null;
        long hours = hasHours ? Long.parseLong(parts.group(2)) : 0;
        long minutes = Long.parseLong(parts.group(hasHours ? 3 : 2));
        String seconds = parts.group(hasHours ? 4 : 3);
        long wholeSeconds = seconds == null ? 0 : Long.parseLong(seconds);
        if (minutes > 59 || wholeSeconds > 60) {
            require(parts.group(1).isEmpty());
            throw new ArithmeticException("past the clock");
        }
        long rest =
                minutes * Interval.MINUTE + wholeSeconds * Interval.SECOND + DateText.fractionMicros(parts.group(5));
        micros = Math.addExact(Math.multiplyExact(hours, Interval.HOUR), rest)
                * (parts.group(1).equals("-") ? -1 : 1);
        EnumSet.range(Unit.MICROSECOND, Unit.HOUR).forEach(unit -> require(seen.add(unit)));
    }

    private void addYearsAndMonths(String field) {
        Matcher parts = matched(YEARS_AND_MONTHS, field);
        int extra = Integer.parseInt(parts.group(3));
        if (extra > 11) {
            throw new ArithmeticException("past the year");
        }
        months += (Integer.parseInt(parts.group(2)) * 12L + extra)
                * (parts.group(1).equals("-") ? -1 : 1);
        require(seen.add(Unit.MONTH));
    }

    private Matcher matched(Pattern pattern, String field) {
        Matcher parts = pattern.matcher(field);
        require(parts.matches());
        return parts;
    }

    private void require(boolean isValid) {
        if (!isValid) {
            throw Errors.invalidTime("interval", text);
        }
    }
}
