package com.bank.mapper;

import com.bank.model.AccountBalanceAndTier;
import com.bank.model.DueAccount;
import java.math.BigDecimal;
import java.time.LocalDate;
import java.util.List;
import org.apache.ibatis.annotations.Mapper;
import org.apache.ibatis.annotations.Param;

/** The statements on account. */
@Mapper
public interface AccountMapper {

    int updateBalanceById(@Param("amount") BigDecimal amount, @Param("accountId") Long accountId);

    AccountBalanceAndTier lockActiveBalanceAndTierById(@Param("fromId") Long fromId);

    Boolean existsActiveById(@Param("toId") Long toId);

    List<DueAccount> listSavingsByInterestPaidTo(@Param("upTo") LocalDate upTo);

    int updateInterestPaidToById(@Param("upTo") LocalDate upTo, @Param("accountId") Long accountId);

    int insert(
            @Param("customerId") Long customerId,
            @Param("accountNo") String accountNo,
            @Param("product") String product,
            @Param("openedOn") LocalDate openedOn);

    int markClosedById(@Param("accountId") Long accountId);
}
