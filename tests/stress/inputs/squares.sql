create table squares as
with recursive n(i) as (select 1 union all select i + 1 from n where i < 300000)
select i, (i % 9973) * (i % 9973) % 9973 as square from n;
create index by_square on squares(square);
select count(distinct square), sum(i % 7) from squares;
