package procport.support;

import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The money type: a whole number of cents, written as under the C and en_US locales. NULL in gives NULL out. */
public final class Money {

    private static final Pattern TEXT =
            Pattern.compile("\\s*\\$?\\s*([-+(]?)\\s*\\$?\\s*([\\d,]*)(?:\\.([\\d,]*))?([-+)$\\s]*)");

    private Money() {}

    public static BigDecimal addMoney(BigDecimal a, BigDecimal b) {
        return a == null || b == null ? null : checked(a.add(b), "money");
    }

    public static BigDecimal subtractMoney(BigDecimal a, BigDecimal b) {
        return a == null || b == null ? null : checked(a.subtract(b), "money");
    }

    /** By a Double or Float, half a cent goes to the even cent. */
    public static BigDecimal multiplyMoney(BigDecimal amount, Number factor) {
        if (amount == null || factor == null) {
            return null;
        }
        return isInteger(factor)
                ? checked(amount.multiply(Numbers.decimal(factor)), "money")
                : ofCents(Floats.multiply(cents(amount), factor.doubleValue()));
    }

    /** By an integer, the fraction of a cent is dropped. */
    public static BigDecimal divideMoney(BigDecimal amount, Number divisor) {
        if (amount == null || divisor == null) {
            return null;
        }
        return isInteger(divisor)
                ? amount.divide(Numbers.nonZero(Numbers.decimal(divisor)), 2, RoundingMode.DOWN)
                : ofCents(Floats.divide(cents(amount), divisor.doubleValue()));
    }

    public static Double moneyRatio(BigDecimal a, BigDecimal b) {
        return a == null || b == null ? null : Floats.divide(cents(a), cents(b));
    }

    /** Such as {@code -$1,234.50}. */
    public static String moneyText(BigDecimal amount) {
        return amount == null
                ? null
                : String.format(Locale.US, "%s$%,.2f", amount.signum() < 0 ? "-" : "", amount.abs());
    }

    static BigDecimal parse(String text) {
        Matcher parts = TEXT.matcher(text);
        if (!parts.matches()) {
            throw Errors.invalidInput("money", text);
        }
        String digits = "0" + parts.group(2) + "." + (parts.group(3) == null ? "" : parts.group(3));
        BigDecimal amount = new BigDecimal(digits.replace(",", "")).setScale(2, RoundingMode.HALF_UP);
        if (parts.group(1).matches("[-(]") || parts.group(4).contains("-")) {
            amount = amount.negate();
        }
        if (amount.unscaledValue().bitLength() >= Long.SIZE) {
            throw new RoutineException("22003", "value \"" + text + "\" is out of range for type money");
        }
        return amount;
    }

    static BigDecimal checked(BigDecimal amount, String typeInMessage) {
        BigDecimal rounded = amount.setScale(2, RoundingMode.HALF_UP);
        if (rounded.unscaledValue().bitLength() >= Long.SIZE) {
            throw Errors.outOfRange(typeInMessage);
        }
        return rounded;
    }

    private static boolean isInteger(Number value) {
        return value instanceof Integer || value instanceof Long;
    }

    private static Double cents(BigDecimal amount) {
        return (double) amount.movePointRight(2).longValue();
    }

    private static BigDecimal ofCents(double cents) {
        if (!Double.isFinite(cents)) {
            throw Errors.outOfRange("money");
        }
        return checked(new BigDecimal(Math.rint(cents)).movePointLeft(2), "money");
    }
}
