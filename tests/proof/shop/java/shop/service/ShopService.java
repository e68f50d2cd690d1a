package shop.service;

import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.UUID;
import org.springframework.stereotype.Service;
import org.springframework.transaction.annotation.Transactional;
import shop.mapper.ShopMapper;
import shop.model.Account;
import shop.support.Interval;
import shop.support.RoutineException;

/** Right translations of shop.sql, each followed by wrong ones. */
@Service
public class ShopService {
    public record Opened(Integer id) {}

    public record Pair(String label, BigDecimal amount) {}

    public record NewAccount(BigDecimal balance, String owner) {}

    public record MysqlEcho(
            Integer flag, LocalDateTime moment, LocalTime clock, byte[] raw, Double ratio, Float small) {}

    public record PostgresEcho(
            Boolean flag,
            OffsetDateTime moment,
            LocalTime clock,
            byte[] raw,
            Double ratio,
            Float small,
            UUID key,
            BigDecimal price,
            String doc,
            Interval span,
            List<String> names,
            List<Pair> pairs) {}

    private final ShopMapper mapper;

    public ShopService(ShopMapper mapper) {
        this.mapper = mapper;
    }

    public BigDecimal fee(BigDecimal amount) {
        return amount.multiply(new BigDecimal("0.015")).setScale(2, RoundingMode.HALF_UP);
    }

    public BigDecimal feeRoundedDown(BigDecimal amount) {
        return amount.multiply(new BigDecimal("0.015")).setScale(2, RoundingMode.DOWN);
    }

    public BigDecimal feeFromOriginal(BigDecimal amount) {
        return mapper.originalFee(amount);
    }

    public Integer feeOfInteger(Integer amount) {
        return amount;
    }

    public BigDecimal feeWithoutEnd(BigDecimal amount) throws InterruptedException {
        while (true) {
            Thread.sleep(100);
        }
    }

    @Transactional
    public Opened openAccount(String owner, BigDecimal balance) {
        return open(owner, balance, "余额不足");
    }

    public Opened openWithoutTransaction(String owner, BigDecimal balance) {
        return open(owner, balance, "余额不足");
    }

    @Transactional
    public Opened openWithOtherWords(String owner, BigDecimal balance) {
        return open(owner, balance, "no funds");
    }

    @Transactional
    public Opened openWithoutOwner(String owner, BigDecimal balance) {
        return open(null, balance, "余额不足");
    }

    private Opened open(String owner, BigDecimal balance, String refusal) {
        mapper.insert(owner, balance);
        if (balance.signum() < 0) {
            throw new RoutineException("22003", refusal);
        }
        return new Opened(mapper.idOf(owner));
    }

    public List<Account> listAccounts() {
        return mapper.all();
    }

    public List<Account> listBackwards() {
        List<Account> accounts = new ArrayList<>(mapper.all());
        Collections.reverse(accounts);
        return accounts;
    }

    public List<Account> listOnly() {
        return List.of(mapper.only());
    }

    public MysqlEcho echo(MysqlEcho values) {
        return values;
    }

    public PostgresEcho echoAll(PostgresEcho values) {
        return values;
    }

    public String label(String a, String b, Integer c) {
        return a + b + c;
    }

    public String label(String a) {
        return label(a, "B", 3);
    }

    public Pair pair(Integer n) {
        return new Pair("n", BigDecimal.valueOf(n));
    }

    public int insert(NewAccount account) {
        return mapper.insert(account.owner(), account.balance());
    }

    public Integer idOf(String owner) {
        return mapper.idOf(owner);
    }

    public void archive() {
        mapper.archive();
    }

    public void readLost() {
        mapper.readLost();
    }

    public void nothing() {}
}
