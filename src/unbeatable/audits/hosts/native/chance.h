/* Included before each of a program's files; see stand_ins.c. */
#ifdef __cplusplus
extern "C"
#endif
int unbeatable_choose(int count);
