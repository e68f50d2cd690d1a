package procport.support;

import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Numbers as text, by the server's formats, such as {@code FM999,990.00}. G and D are the comma and the point. */
public final class NumberFormats {

    private static final Pattern FORMAT = Pattern.compile("(?<compact>FM|fm)?(?<prefix>[^S90]?)(?<plus>S)?"
            + "(?<whole>[90,G]+)(?:[.D](?<fraction>[90]+))?(?<minus>MI)?(?<suffix>.*)");

    private NumberFormats() {}

    /** Without FM, blanks stand for leading zeros and for the plus. A number that does not fit becomes hashes. */
    public static String toChar(Number value, String format) {
        if (value == null) {
            return null;
        }
        Matcher parts = FORMAT.matcher(format);
        if (!parts.matches()) {
            throw Errors.unsupported("The number format " + format);
        }
        boolean isCompact = parts.group("compact") != null;
        String wholeMask = parts.group("whole").replace('G', ',');
        String fractionMask = parts.group("fraction") == null ? "" : parts.group("fraction");
        BigDecimal rounded = Numbers.decimal(value).setScale(fractionMask.length(), RoundingMode.HALF_UP);
        String[] digits = (rounded.abs().toPlainString() + ".").split("\\.", -1);
        int places = wholeMask.replace(",", "").length();
        boolean fits = digits[0].length() <= places;

        String whole = fits ? digits[0] : "#".repeat(places);
        String fraction = fits ? digits[1] : "#".repeat(fractionMask.length());
        if (isCompact) {
            int kept = Math.max(Strings.rtrim(fraction, "0").length(), fractionMask.lastIndexOf('0') + 1);
            fraction = fraction.substring(0, kept);
        }
        if (whole.equals("0") && !wholeMask.contains("0") && !fraction.isEmpty()) {
            whole = "";
        }
        String grouped = grouped(whole, wholeMask);
        String number = grouped + (fractionMask.isEmpty() ? "" : ".") + fraction;

        String sign = rounded.signum() < 0 ? "-" : parts.group("plus") != null ? "+" : isCompact ? "" : " ";
        String padding = isCompact ? "" : " ".repeat(wholeMask.length() - grouped.length());
        String signed = parts.group("minus") == null ? sign + number : number + sign;
        return parts.group("prefix") + padding + signed + parts.group("suffix");
    }

    /** Fills the mask from the right, as far as there are digits or the mask asks for zeros. */
    private static String grouped(String digits, String mask) {
        StringBuilder text = new StringBuilder();
        int left = digits.length();
        int firstZero = mask.contains("0") ? mask.indexOf('0') : mask.length();
        for (int at = mask.length() - 1; at >= 0 && (left > 0 || at >= firstZero); at--) {
            text.append(mask.charAt(at) == ',' ? ',' : left > 0 ? digits.charAt(--left) : '0');
        }
        return text.reverse().toString();
    }
}
