package procport.support;

import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.LocalDateTime;
import java.time.format.TextStyle;
import java.time.temporal.Temporal;
import java.util.Locale;

/** Numbers and dates written as MySQL writes them, in English. NULL in gives NULL out. */
public final class Formats {

    private static final int MAX_PLACES = 30;

    private Formats() {}

    /** FORMAT: rounded, with commas between the thousands. */
    public static String format(Number value, Number places) {
        if (value == null || places == null) {
            return null;
        }
        int scale = Math.max(0, Math.min(Casts.count(places), MAX_PLACES));
        String plain = Casts.isApproximate(value)
                ? fixed(Maths.round(Casts.toDouble(value), scale), scale)
                : Maths.round(Casts.toDecimal(value), scale).toPlainString();
        StringBuilder grouped = new StringBuilder(plain);
        int firstDigit = plain.startsWith("-") ? 1 : 0;
        for (int at = (scale == 0 ? plain.length() : plain.indexOf('.')) - 3; at > firstDigit; at -= 3) {
            grouped.insert(at, ',');
        }
        return grouped.toString();
    }

    /** A FLOAT or DOUBLE that was declared with this many places. */
    public static String fixed(Number value, int places) {
        if (value == null) {
            return null;
        }
        double size = Math.abs(value.doubleValue());
        BigDecimal digits = NumberText.shortest(size);
        BigDecimal rounded =
                (digits.scale() > places ? new BigDecimal(size) : digits).setScale(places, RoundingMode.HALF_EVEN);
        return (Math.copySign(1, value.doubleValue()) < 0 ? "-" : "") + rounded.toPlainString();
    }

    /** A DATETIME or TIME that was declared with this many digits of a second. */
    public static String withFraction(Temporal value, int digits) {
        if (value == null) {
            return null;
        }
        return Texts.text(value).split("\\.")[0] + "."
                + padded(Dates.microsecond(value), 6).substring(0, digits);
    }

    /** DATE_FORMAT, with the server's % codes. An empty format gives NULL. */
    public static String dateFormat(Temporal date, String format) {
        if (date == null || format == null || format.isEmpty()) {
            return null;
        }
        LocalDateTime moment = DateText.moment(date);
        StringBuilder text = new StringBuilder();
        for (int at = 0; at < format.length(); at++) {
            boolean isCode = format.charAt(at) == '%' && at + 1 < format.length();
            text.append(isCode ? part(moment, format.charAt(++at)) : format.charAt(at));
        }
        return text.toString();
    }

    public static String monthName(Temporal date) {
        return dateFormat(date, "%M");
    }

    public static String dayName(Temporal date) {
        return dateFormat(date, "%W");
    }

    private static Object part(LocalDateTime moment, char code) {
        int clockHour = (moment.getHour() + 11) % 12 + 1;
        return switch (code) {
            case 'Y' -> padded(moment.getYear(), 4);
            case 'y' -> padded(moment.getYear() % 100, 2);
            case 'M' -> moment.getMonth().getDisplayName(TextStyle.FULL, Locale.US);
            case 'b' -> moment.getMonth().getDisplayName(TextStyle.SHORT, Locale.US);
            case 'm' -> padded(moment.getMonthValue(), 2);
            case 'c' -> moment.getMonthValue();
            case 'd' -> padded(moment.getDayOfMonth(), 2);
            case 'e' -> moment.getDayOfMonth();
            case 'D' -> ordinal(moment.getDayOfMonth());
            case 'j' -> padded(moment.getDayOfYear(), 3);
            case 'W' -> moment.getDayOfWeek().getDisplayName(TextStyle.FULL, Locale.US);
            case 'a' -> moment.getDayOfWeek().getDisplayName(TextStyle.SHORT, Locale.US);
            case 'w' -> Dates.dayOfWeek(moment) - 1;
            case 'U' -> padded(Dates.week(moment, 0), 2);
            case 'u' -> padded(Dates.week(moment, 1), 2);
            case 'V' -> padded(Dates.week(moment, 2), 2);
            case 'v' -> padded(Dates.week(moment, 3), 2);
            case 'X' -> padded(Dates.yearWeek(moment, 2) / 100, 4);
            case 'x' -> padded(Dates.yearWeek(moment, 3) / 100, 4);
            case 'H' -> padded(moment.getHour(), 2);
            case 'k' -> moment.getHour();
            case 'h', 'I' -> padded(clockHour, 2);
            case 'l' -> clockHour;
            case 'i' -> padded(moment.getMinute(), 2);
            case 's', 'S' -> padded(moment.getSecond(), 2);
            case 'f' -> padded(Dates.microsecond(moment), 6);
            case 'p' -> moment.getHour() < 12 ? "AM" : "PM";
            case 'r' -> dateFormat(moment, "%h:%i:%s %p");
            case 'T' -> dateFormat(moment, "%H:%i:%s");
            default -> code;
        };
    }

    private static String ordinal(int day) {
        return day
                + switch (day) {
                    case 1, 21, 31 -> "st";
                    case 2, 22 -> "nd";
                    case 3, 23 -> "rd";
                    default -> "th";
                };
    }

    private static String padded(int value, int digits) {
        return Texts.lpad(Integer.toString(value), digits, "0");
    }
}
