package com.bank.mapper;

import com.bank.model.AccountStatementRow;
import java.math.BigDecimal;
import java.time.LocalDate;
import java.util.List;
import org.apache.ibatis.annotations.Mapper;
import org.apache.ibatis.annotations.Param;

/** The statements on ledger_entry. */
@Mapper
public interface LedgerEntryMapper {

    int insert(
            @Param("accountId") Long accountId,
            @Param("bookedOn") LocalDate bookedOn,
            @Param("entryType") String entryType,
            @Param("amount") BigDecimal amount,
            @Param("memo") String memo);

    BigDecimal sumAmountByAccountId(@Param("accountId") Long accountId, @Param("firstDay") LocalDate firstDay);

    List<AccountStatementRow> listByAccountId(
            @Param("opening") BigDecimal opening,
            @Param("accountId") Long accountId,
            @Param("firstDay") LocalDate firstDay,
            @Param("lastDay") LocalDate lastDay);
}
