package com.bank.service;

import static com.bank.support.Casts.decimal;
import static com.bank.support.Casts.toBigint;
import static com.bank.support.Compare.equal;
import static com.bank.support.Compare.lessOrEqual;
import static com.bank.support.Compare.lessThan;
import static com.bank.support.Dates.dateDiff;
import static com.bank.support.Maths.round;
import static com.bank.support.Numbers.add;
import static com.bank.support.Numbers.divide;
import static com.bank.support.Numbers.multiply;
import static com.bank.support.Numbers.negate;
import static com.bank.support.Rows.orEmpty;
import static com.bank.support.TextCasts.varchar;
import static com.bank.support.Texts.concat;

import com.bank.mapper.AccountMapper;
import com.bank.mapper.LedgerEntryMapper;
import com.bank.model.AccountBalanceAndTier;
import com.bank.model.DueAccount;
import com.bank.model.OpenAccountResult;
import com.bank.model.PayInterestResult;
import com.bank.model.TransferResult;
import com.bank.support.RoutineException;
import com.bank.support.RoutineSession;
import com.bank.support.SqlError;
import java.math.BigDecimal;
import java.time.LocalDate;
import org.springframework.dao.DataAccessException;
import org.springframework.stereotype.Service;
import org.springframework.transaction.annotation.Transactional;

/** Routines around account. */
@Service
public class AccountService {

    private static final BigDecimal ZERO_WITH_TWO_PLACES = new BigDecimal("0.00");
    private static final int DUPLICATE_KEY = 1062;

    private final AccountMapper accountMapper;
    private final CalculationService calculationService;
    private final LedgerEntryMapper ledgerEntryMapper;
    private final RoutineSession session;

    public AccountService(
            AccountMapper accountMapper,
            CalculationService calculationService,
            LedgerEntryMapper ledgerEntryMapper,
            RoutineSession session) {
        this.accountMapper = accountMapper;
        this.calculationService = calculationService;
        this.ledgerEntryMapper = ledgerEntryMapper;
        this.session = session;
    }

    /**
     * 记一笔流水，并更新余额
     *
     * <p>From post_entry, routines.sql:24-35.
     */
    @Transactional
    public void postEntry(Long accountId, LocalDate bookedOn, String entryType, BigDecimal amount, String memo) {
        entryType = varchar(entryType, 16);
        amount = decimal(amount, 14, 2);
        memo = varchar(memo, 80);

        ledgerEntryMapper.insert(accountId, bookedOn, entryType, amount, memo);

        accountMapper.updateBalanceById(amount, accountId);
    }

    /**
     * 行内转账，手续费由转出方承担
     *
     * <p>From transfer, routines.sql:38-74.
     */
    @Transactional
    public TransferResult transfer(Long fromId, Long toId, BigDecimal amount, LocalDate bookedOn) {
        amount = decimal(amount, 14, 2);

        if (amount == null || lessOrEqual(amount, 0)) {
            throw SqlError.signal("45000", "转账金额必须大于零");
        }

        // 锁定转出账户
        AccountBalanceAndTier account =
                orEmpty(accountMapper.lockActiveBalanceAndTierById(fromId), AccountBalanceAndTier.EMPTY);
        BigDecimal balance = account.balance();
        String tier = account.tier();

        if (balance == null) {
            throw SqlError.signal("45001", "转出账户不可用");
        }
        if (!accountMapper.existsActiveById(toId)) {
            throw SqlError.signal("45001", "转入账户不可用");
        }

        BigDecimal fee = calculationService.transferFee(amount, tier);
        if (lessThan(balance, add(amount, fee))) {
            throw SqlError.signal("45002", "余额不足");
        }

        postEntry(fromId, bookedOn, "transfer_out", negate(amount), concat("转至账户 ", toId));
        postEntry(fromId, bookedOn, "fee", negate(fee), "转账手续费");
        postEntry(toId, bookedOn, "transfer_in", amount, concat("来自账户 ", fromId));
        return new TransferResult(fee);
    }

    /**
     * 储蓄账户结息，一年按 360 天计
     *
     * <p>From pay_interest, routines.sql:77-113.
     */
    @Transactional
    public PayInterestResult payInterest(LocalDate upTo) {
        int accounts = 0;
        BigDecimal total = ZERO_WITH_TWO_PLACES;
        for (DueAccount account : accountMapper.listSavingsByInterestPaidTo(upTo)) {
            Long accountId = account.id();
            BigDecimal balance = account.balance();
            BigDecimal rate = account.annualRate();
            LocalDate paidTo = account.interestPaidTo();
            BigDecimal interest =
                    decimal(round(divide(multiply(multiply(balance, rate), dateDiff(upTo, paidTo)), 360), 2), 14, 2);

            // 不足一分的留到下次
            if (equal(interest, 0)) {
                continue;
            }

            postEntry(accountId, upTo, "interest", interest, "结息");
            accountMapper.updateInterestPaidToById(upTo, accountId);
            accounts++;
            total = decimal(add(total, interest), 14, 2);
        }
        return new PayInterestResult(accounts, total);
    }

    /**
     * Opens an account. A number that is taken is reported in p_result, not as an error.
     *
     * <p>From open_account, routines.sql:116-131.
     */
    @Transactional
    public OpenAccountResult openAccount(Long customerId, String accountNo, String product, LocalDate openedOn) {
        accountNo = varchar(accountNo, 20);
        product = varchar(product, 10);

        Long accountId = null;
        String result;
        try {
            accountMapper.insert(customerId, accountNo, product, openedOn);

            accountId = toBigint(session.lastInsertId());
            result = "opened";
        } catch (RoutineException | DataAccessException e) {
            SqlError error = SqlError.of(e);
            if (!error.hasCode(DUPLICATE_KEY)) {
                throw e;
            }
            result = "number taken";
        }
        return new OpenAccountResult(accountId, result);
    }

    /**
     * 销户：只有余额为零的正常账户可以销户
     *
     * <p>From close_account, routines.sql:134-141.
     */
    @Transactional
    public void closeAccount(Long accountId) {
        int rowCount = accountMapper.markClosedById(accountId);

        if (rowCount == 0) {
            throw SqlError.signal("45003", "该账户不能销户");
        }
    }
}
