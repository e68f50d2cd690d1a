package shop.model;

import java.math.BigDecimal;

public record Account(Integer id, String owner, BigDecimal balance) {}
