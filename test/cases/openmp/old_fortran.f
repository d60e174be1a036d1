C     Shared loop ends, branches, a blanket SAVE, implicit types, tabs and sequence numbers.
C     flags: -fopenmp -std=legacy
C     expect: event 60000001 * 5
C     expect: region BRANCH 3
C     expect: region LAST 2
C     expect: event 60000006 6 2
C     expect: said ignored 0
      SUBROUTINE ORPHAN(N)
      SAVE
c$omp do reduction(+:n)
	DO 10 I = 1, 4
10	N = N + 1
*$OMP SINGLE
!$OMP TASK SHARED(N)
      N = N +
     1    1
!$OMP END TASK
!$OMP ENDSINGLE
      END

      PROGRAM OLD                                                       OLD00010
C$    USE OMP_LIB
C$    INTEGER(OMP_LOCK_KIND) LOCK
      SQ(K) = K * K
      N = 0
      DO 20 I = 1, 3
C$OMP PARALLELDO REDUCTION(+:N)                                         OLD00020
      DO 20 J = 1, 2
      D O 20 K = 1, 2
   20 N = N + 1                                                         OLD00030
C$OMP PARALLEL NUM_THREADS(2)
      CALL ORPHAN(N)
C$OMP END PARALLEL
      DO 50 I = 1, 3
C$POMP INST BEGIN(BRANCH)
      GO TO (40, 30), I                                                 OLD00040
   30 IF (I - 2) 40, 40, 35
   35 N = N + 1
C$POMP INST END(BRANCH)
   40 CONTINUE
   50 CONTINUE
C$    CALL OMP_INIT_LOCK(LOCK)
C$OMP PARALLEL NUM_THREADS(2)
C$    CALL                                            OMP_SET_LOCK(LOCK)OLD00050
      N = N + 1
C$    CALL OMP_UNSET_
C$   &LOCK(LOCK)
C$OMP END PARALLEL
      CALL LAST(1)
      CALL LAST(5)
      IF (N .NE. 20 .OR. SQ(2) .NE. 4) STOP 1
      END

      SUBROUTINE LAST(K)
C$POMP INST BEGIN(LAST)
      DO 10 I = 1, 3
   10 IF (I .EQ. K) RETURN                                              OLD00060
C$POMP INST END(LAST)
      END
