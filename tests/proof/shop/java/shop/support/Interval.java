package shop.support;

public record Interval(String text) {
    public static Interval parse(String text) {
        return new Interval(text);
    }

    @Override
    public String toString() {
        return text;
    }
}
