package procport.support;

import java.time.DateTimeException;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.Month;
import java.util.Locale;

/** STR_TO_DATE, for formats with a year, a month and a day: %Y %y %m %c %M %b %d %e %H %k %i %s %S %T. */
public final class DateScanner {

    private final String text;
    private int at;
    private int year;
    private int month;
    private int day;
    private int hour;
    private int minute;
    private int second;

    DateScanner(String text) {
        this.text = text;
    }

    public static LocalDate strToDate(String text, String format) {
        return Dates.date(strToDateTime(text, format));
    }

    public static LocalDateTime strToDateTime(String text, String format) {
        if (text == null) {
            return null;
        }
        DateScanner scanner = new DateScanner(text);
        LocalDateTime moment = scanner.scan(format);
        if (moment == null) {
            throw new RoutineException(
                    "HY000", 1411, "Incorrect datetime value: '" + text + "' for function str_to_date");
        }
        if (scanner.hasMore()) {
            throw Casts.truncated(format.matches(".*%[HkisST].*") ? "datetime" : "date", text);
        }
        return moment;
    }

    /** Null if the text does not start with a real date in this format. */
    LocalDateTime scan(String format) {
        String codes = format.replace("%T", "%H:%i:%s");
        try {
            for (int index = 0; index < codes.length() && hasMore(); index++) {
                char expected = codes.charAt(index);
                if (expected == '%') {
                    readField(codes.charAt(++index));
                } else if (expected != ' ' && text.charAt(at++) != expected) {
                    return null;
                }
            }
            return LocalDateTime.of(year, month, day, hour, minute, second);
        } catch (DateTimeException | NumberFormatException notADate) {
            return null;
        }
    }

    private boolean hasMore() {
        while (at < text.length() && text.charAt(at) <= ' ' && Character.isWhitespace(text.charAt(at))) {
            at++;
        }
        return at < text.length();
    }

    private void readField(char code) {
        int start = at;
        switch (code) {
            case 'Y', 'y' -> {
                int digits = number(code == 'Y' ? 4 : 2);
                year = at - start <= 2 ? DateText.withCentury(digits) : digits;
            }
            case 'm', 'c' -> month = number(2);
            case 'M', 'b' -> month = monthNamed(code == 'b');
            case 'd', 'e' -> day = number(2);
            case 'H', 'k' -> hour = number(2);
            case 'i' -> minute = number(2);
            case 's', 'S' -> second = number(2);
            default -> throw new IllegalArgumentException("Unsupported date code %" + code);
        }
    }

    private int number(int maxDigits) {
        int start = at;
        while (at < text.length() && at - start < maxDigits && text.charAt(at) >= '0' && text.charAt(at) <= '9') {
            at++;
        }
        return Integer.parseInt(text.substring(start, at));
    }

    /** Any beginning that only one month has will do. */
    private int monthNamed(boolean abbreviated) {
        int start = at;
        while (at < text.length() && Character.isLetter(text.charAt(at))) {
            at++;
        }
        String word = text.substring(start, at).toUpperCase(Locale.ROOT);
        int found = 0;
        for (Month candidate : Month.values()) {
            if (candidate.name().startsWith(word) && (!abbreviated || word.length() <= 3)) {
                found = found == 0 ? candidate.getValue() : -1;
            }
        }
        return found;
    }
}
