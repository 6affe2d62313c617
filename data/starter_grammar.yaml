# Model-written words and sentence frames for make_starter.py.
#
#   words    entries "English=Korean", split by ";" or a line break; without "=" both sides are the same
#   frames   "how many sentences at most, then English = Korean"
#   {job}    a slot, filled from the class "job"; {job2} is a different entry of the same class
#   English  @like agrees with the subject, ^like is past, %like is -ing, *apple is plural; "a" turns into "an"
#   Korean   +은 +이 +을 +과 +으로 follow the noun's last sound; 가다~습니다 conjugates (endings spelled as after 먹-)

held_out:
  - I am a student.
  - She reads a book at the library.
  - We will go to Busan tomorrow.
  - Where is the hospital?

# English verbs agree with the first slot of one of these classes, and are third person singular without one.
subjects: [who, one, me, group, third, elder]

words:
  # People. Elders have frames of their own, because they take honorifics.
  who: I=저; I=저; I=저; I=저; we=우리; we=우리; they=그들; he=그; she=그녀; {other}; {other}
  one: I=저; I=저; he=그; she=그녀; {other}; {other}
  me: I=저; I=저; we=우리
  group: we=우리; they=그들
  third: he=그; she=그녀; {other}; {other}
  stranger: he=그; she=그녀; {name}={name} 씨
  she_or_he: she=그녀; she=그녀; he=그
  other: "{kin}; {kin}; my friend=제 친구; my colleague=제 동료; {name}={name} 씨"
  kin: my {relative}=제 {relative}
  relative: brother=남동생; sister=여동생; son=아들; daughter=딸; husband=남편; wife=아내
  peer: friend=친구; friend=친구; colleague=동료; {relative}; {relative}
  sibling: brother=남동생; sister=여동생; son=아들; daughter=딸
  elder: my mother=제 어머니; my father=제 아버지; my mother=제 어머니; my father=제 아버지; my grandmother=제 할머니; my grandfather=제 할아버지
  company: my friend=친구; my family=가족; my colleague=동료; my parents=부모님; my mother=어머니; my father=아버지; my {relative}={relative}
  name: "{man}; {woman}"
  man: Tom; John; David; Minsu; Alex
  woman: Anna; Mary; Emma; Jina; Sarah
  job: "{career}; {career}; {career}; {career}; {career}; student=학생"
  career: |
    teacher=선생님; teacher=선생님; doctor=의사; doctor=의사; nurse=간호사
    engineer=엔지니어; lawyer=변호사; cook=요리사; singer=가수; writer=작가; police officer=경찰관; farmer=농부
    programmer=프로그래머; designer=디자이너; scientist=과학자; soldier=군인; office worker=회사원
  trait: kind=친절하다; smart=똑똑하다; tall=키가 크다; honest=정직하다; healthy=건강하다; famous=유명하다
  state: "{unwell}; {unwell}; happy=행복하다; happy=행복하다; sad=슬프다; hungry=배가 고프다"
  unwell: busy=바쁘다; tired=피곤하다; sick=아프다
  body: head=머리; stomach=배; leg=다리; arm=팔; back=허리; hand=손
  pet: dog=개; cat=고양이
  animal: dog=개; cat=고양이; bird=새; rabbit=토끼; horse=말
  pet_trait: cute=귀엽다; small=작다; big=크다; smart=똑똑하다

  # Food and things
  dish: |
    rice=밥; bread=빵; pizza=피자; chicken=치킨; bibimbap=비빔밥; bulgogi=불고기; kimchi=김치; soup=수프; salad=샐러드
    pasta=파스타; cake=케이크; ramen=라면
  recipe: bread=빵; pizza=피자; bibimbap=비빔밥; bulgogi=불고기; kimchi=김치; soup=수프; pasta=파스타; a cake=케이크
  grocery: meat=고기; fish=생선; cheese=치즈; fruit=과일; bread=빵; chocolate=초콜릿; ice cream=아이스크림
  piece: apple=사과; apple=사과; banana=바나나; orange=오렌지; egg=달걀; tomato=토마토; sandwich=샌드위치
  groceries: "{grocery}; *{piece}={piece}"
  food: "{dish}; {dish}; {grocery}; *{piece}={piece}"
  brew: coffee=커피; tea=차; juice=주스
  soft: coffee=커피; coffee=커피; tea=차; water=물; milk=우유; juice=주스
  drink: "{soft}; {soft}; {soft}; {soft}; {soft}; {soft}; beer=맥주; wine=와인"
  meal: breakfast=아침; lunch=점심; dinner=저녁
  spicy: kimchi=김치; soup=수프; ramen=라면; chicken=치킨; food=음식
  item: |
    book=책; book=책; bag=가방; phone=휴대폰; umbrella=우산; pen=펜; wallet=지갑; watch=시계; hat=모자; camera=카메라
    laptop=노트북; cup=컵; pencil=연필
  small: "{item}; {item}; {item}; {item}; key=열쇠; passport=여권; ticket=표"
  furniture: desk=책상; table=탁자; chair=의자; bed=침대; sofa=소파
  machine: computer=컴퓨터; printer=프린터; phone=휴대폰; laptop=노트북; camera=카메라; refrigerator=냉장고
  clothing: shirt=셔츠; coat=코트; skirt=치마; jacket=재킷
  goods: "{item}; {item}; {item}; {furniture}; {machine}; {clothing}; car=자동차; bicycle=자전거"
  owned: "{item}; {item}; car=자동차; bicycle=자전거; computer=컴퓨터"
  colored: "{clothing}; {clothing}; bag=가방; hat=모자; umbrella=우산; car=자동차"
  color: red=빨간색; blue=파란색; white=흰색; black=검은색; yellow=노란색; green=초록색
  quality: big=크다; small=작다; expensive=비싸다; cheap=싸다; good=좋다
  portable: bag=가방; laptop=노트북; camera=카메라; book=책; chair=의자; bicycle=자전거; coat=코트
  weight: heavy=무겁다; light=가볍다
  cheap: book=책; umbrella=우산; hat=모자; cup=컵; ticket=표; cake=케이크
  flaw: big=크다; small=작다; expensive=비싸다
  more: bigger=크다; smaller=작다; cheaper=싸다; more expensive=비싸다; better=좋다
  kind: new=새; new=새; small=작은; big=큰; good=좋은; expensive=비싼
  position: on=위; under=아래; next to=옆
  room: kitchen=부엌; room=방; living room=거실; office=사무실; classroom=교실
  room_trait: clean=깨끗하다; dirty=더럽다; quiet=조용하다; big=크다; small=작다; dark=어둡다; noisy=시끄럽다
  opening: door=문; window=창문
  switch: light=불; computer=컴퓨터; TV=텔레비전; air conditioner=에어컨; printer=프린터
  reading: a book=책; a book=책; books=책; the newspaper=신문; a magazine=잡지; a novel=소설
  story: book=책; movie=영화; game=게임; novel=소설; class=수업
  verdict: interesting=재미있다; boring=지루하다; long=길다; short=짧다; good=좋다; difficult=어렵다
  present: flowers=꽃; a gift=선물; a letter=편지; a book=책; money=돈
  sport: soccer=축구; baseball=야구; basketball=농구; tennis=테니스; golf=골프
  language: Korean=한국어; Korean=한국어; English=영어; English=영어; Japanese=일본어; Chinese=중국어; French=프랑스어
  study: "{language}; {language}; {language}; math=수학; history=역사; science=과학"
  ease: easy=쉽다; difficult=어렵다; interesting=재미있다; important=중요하다
  liked: "{food}; {food}; {drink}; {drink}; {sport}; {season}; *{animal}={animal}; {pastime}; {pastime}; {study}"
  pastime: music=음악; movies=영화; books=책; games=게임; flowers=꽃; Korean food=한국 음식
  need: a {item}={item}; a {item}={item}; time=시간; money=돈; help=도움; water=물; medicine=약
  lack: time=시간; money=돈; a question=질문; a problem=문제; a plan=계획
  paper: report=보고서; report=보고서; document=문서; file=파일; contract=계약서; schedule=일정표
  event: meeting=회의; meeting=회의; class=수업; exam=시험; party=파티; concert=콘서트; interview=면접
  gear: a helmet=안전모; gloves=장갑; a mask=마스크; a seat belt=안전벨트
  equipment: machine=기계; equipment=장비; elevator=엘리베이터; engine=엔진; system=시스템; server=서버
  app: Excel; Python; Photoshop  # all read with a final consonant, so all take 을

  # Places
  place: |
    hospital=병원; hospital=병원; library=도서관; bank=은행; park=공원; market=시장; station=역; airport=공항; hotel=호텔
    restaurant=식당; cafe=카페; store=가게; post office=우체국; pharmacy=약국; museum=박물관; bookstore=서점; office=사무실
  landmark: "{place}; {place}; {place}; {place}; {place}; {place}; school=학교; bus stop=버스 정류장"
  facility: restroom=화장실; bathroom=화장실; exit=출구; elevator=엘리베이터; meeting room=회의실
  workplace: hospital=병원; bank=은행; school=학교; library=도서관; hotel=호텔; restaurant=식당; factory=공장; university=대학교
  venue: library=도서관; restaurant=식당; cafe=카페; hotel=호텔; park=공원; museum=박물관; store=가게
  business: bank=은행; library=도서관; store=가게; restaurant=식당; museum=박물관; pharmacy=약국; hospital=병원
  spot: at home=집; at home=집; at school=학교; at the library=도서관; at the library=도서관; at the cafe=카페; in the park=공원
  at: at home=집; at school=학교; at work=회사; at the {place}={place}; at the {place}={place}; in the {room}={room}
  to: to school=학교; to work=회사; home=집; to the {place}={place}; to the {place}={place}; to the {place}={place}
  city: Seoul=서울; Seoul=서울; Busan=부산; Busan=부산; Jeju=제주; Daegu=대구; Tokyo=도쿄; London=런던; Paris=파리; New York=뉴욕
  country: Korea=한국; Korea=한국; Japan=일본; China=중국; America=미국; Canada=캐나다; France=프랑스
  area: "{city}; {city}; {country}"
  home_city: Seoul=서울; Busan=부산; Daegu=대구
  sight: city=도시; mountain=산; river=강; beach=해변; flower=꽃; house=집; park=공원
  scenery: mountains=산; sea=바다; river=강
  beside: next to=옆; behind=뒤; in front of=앞; near=근처
  vehicle: bus=버스; bus=버스; subway=지하철; taxi=택시; car=자동차; bicycle=자전거
  transit: bus=버스; train=기차; plane=비행기

  # Time and weather
  day: Monday=월요일; Tuesday=화요일; Wednesday=수요일; Thursday=목요일; Friday=금요일; Saturday=토요일; Sunday=일요일
  month: |
    January=1월; February=2월; March=3월; April=4월; May=5월; June=6월; July=7월; August=8월; September=9월
    October=10월; November=11월; December=12월
  season: spring=봄; summer=여름; autumn=가을; winter=겨울
  before: yesterday=어제; yesterday=어제; today=오늘; last night=어젯밤에; this morning=오늘 아침에; last week=지난주에; on {day}={day}에
  later: tomorrow=내일; tomorrow=내일; today=오늘; tonight=오늘 밤에; this weekend=이번 주말에; next week=다음 주에; on {day}={day}에
  long_before: last year=작년에; last month=지난달에; last week=지난주에; yesterday=어제; in {month}={month}에
  long_later: tomorrow=내일; tomorrow=내일; next year=내년에; next month=다음 달에; next week=다음 주에; in {month}={month}에
  usually: every day=매일; every day=매일; in the morning=아침에; in the afternoon=오후에; in the evening=저녁에; at night=밤에; on weekends=주말에
  often: often=자주; sometimes=가끔
  deadline: tomorrow=내일; next week=다음 주; {day}; {hour} o'clock={hour}시
  clock: "{hour} o'clock={hour}시; {hour} o'clock={hour}시; {hour}:{minute}={hour}시 {minute}분"
  weather: nice=좋다; good=좋다; bad=나쁘다; {air}; {air}; {air}; {air}
  air: cold=춥다; hot=덥다; warm=따뜻하다; cool=시원하다; cloudy=흐리다; sunny=맑다
  falls: rain=비가 오다; snow=눈이 오다
  very: very=매우; really=정말; very=매우

  # Numbers
  hour: 1..12
  early: 6..9
  late: 9..11
  few: 2..9
  age: 20..59
  minute: 10; 15; 20; 30; 40; 45; 50
  door: "{few}0{few}"
  price: "{few},000; {few},500; {minute},000"
  floor: first=1; second=2; third=3
  count: two=두; three=세; four=네; five=다섯

  # Verb phrases: the English verb comes first and the Korean verb last.
  act: "{routine}; {routine}; {routine}; {leisure}; {leisure}; {chore}; {located}; {located}"
  routine: |
    eat {food}={food}+을 먹다; eat {food}={food}+을 먹다; drink {soft}={soft}+을 마시다; drink {soft}={soft}+을 마시다
    study {study}={study}+을 공부하다; read {reading}={reading}+을 읽다; watch TV=텔레비전을 보다; exercise=운동하다
    eat a {piece}={piece}+을 먹다; work=일하다; study=공부하다; {care}; watch the news=뉴스를 보다
  avoided: |
    eat {food}={food}+을 먹다; eat {food}={food}+을 먹다; drink {drink}={drink}+을 마시다; eat {meal}={meal}+을 먹다
    watch TV=텔레비전을 보다; exercise=운동하다; smoke=담배를 피우다; {leisure}; {leisure}; live in {area}={area}에 살다
  occasion: |
    eat {dish}={dish}+을 먹다; eat {dish}={dish}+을 먹다; drink {brew}={brew}+을 마시다; study {study}={study}+을 공부하다
    watch TV=텔레비전을 보다; exercise=운동하다; work=일하다; study=공부하다; rest at home=집에서 쉬다
  care: take a shower=샤워를 하다; take medicine=약을 먹다; rest=쉬다
  leisure: |
    play {sport}={sport}+을 하다; play {sport}={sport}+을 하다; watch a movie=영화를 보다; listen to music=음악을 듣다
    take a walk=산책을 하다; swim=수영을 하다; sing=노래를 부르다; dance=춤을 추다; play the piano=피아노를 치다
    play the guitar=기타를 치다; play games=게임을 하다; take pictures=사진을 찍다; draw pictures=그림을 그리다
    ride a bicycle=자전거를 타다; cook=요리를 하다; read {reading}={reading}+을 읽다
  chore: |
    clean the {room}={room}+을 청소하다; wash the dishes=설거지를 하다; do the laundry=빨래를 하다; make {recipe}={recipe}+을 만들다
    do homework=숙제를 하다; write a letter=편지를 쓰다; buy {groceries}={groceries}+을 사다
  located: |
    read {reading} {spot}={spot}에서 {reading}+을 읽다; read {reading} {spot}={spot}에서 {reading}+을 읽다
    study {study} at the library=도서관에서 {study}+을 공부하다; study {spot}={spot}에서 공부하다
    learn {study} at school=학교에서 {study}+을 배우다; drink {brew} at the cafe=카페에서 {brew}+을 마시다
    eat {dish} at the restaurant=식당에서 {dish}+을 먹다; eat {dish} at home=집에서 {dish}+을 먹다
    buy {groceries} at the market=시장에서 {groceries}+을 사다; exercise in the park=공원에서 운동하다
    listen to music {spot}={spot}에서 음악을 듣다; run in the park=공원에서 달리다; sleep at home=집에서 자다
    meet a friend at the {venue}={venue}에서 친구를 만나다
  outing: go {to}={to}에 가다; go {to}={to}에 가다; go {to}={to}에 가다; meet a friend=친구를 만나다
  plan: "{leisure}; {leisure}; {outing}; {outing}; {outing}; {chore}; {occasion}; {located}; buy a {goods}={goods}+을 사다"
  trip: go to {area}={area}에 가다; go to {city}={city}에 가다; visit {area}={area}+을 방문하다; go to {city}={city}에 가다
  wish: |
    {leisure}; {leisure}; eat {food}={food}+을 먹다; drink {drink}={drink}+을 마시다; go to {area}={area}에 가다
    go {to}={to}에 가다; buy a {goods}={goods}+을 사다; learn {language}={language}+을 배우다; live in {area}={area}에 살다
    {short}
  short: sleep=자다; rest=쉬다; travel=여행하다; eat=먹다; go=가다
  duty: "{task}; {task}; {chore}; go {to}={to}에 가다; study {study}={study}+을 공부하다; {care}; work=일하다"
  skill: |
    speak {language}={language}+을 하다; speak {language}={language}+을 하다; swim=수영을 하다; drive=운전을 하다
    play the piano=피아노를 치다; play the guitar=기타를 치다; play {sport}={sport}+을 하다; make {recipe}={recipe}+을 만들다
    ride a bicycle=자전거를 타다; cook=요리를 하다
  task: |
    write the report=보고서를 작성하다; check the {paper}={paper}+을 확인하다; send the {paper}={paper}+을 보내다
    submit the {paper}={paper}+을 제출하다; review the {paper}={paper}+을 검토하다; print the {paper}={paper}+을 인쇄하다
    inspect the {equipment}={equipment}+을 점검하다; fix the {machine}={machine}+을 고치다; send an email=이메일을 보내다
    prepare for the {event}={event}+을 준비하다; finish the work=일을 끝내다
  favor: |
    open the {opening}={opening}+을 열다; close the {opening}={opening}+을 닫다; turn on the {switch}={switch}+을 켜다
    turn off the {switch}={switch}+을 끄다; {file}; use the {machine}={machine}+을 사용하다
  file: save the {paper}={paper}+을 저장하다; delete the {paper}={paper}+을 삭제하다; copy the {paper}={paper}+을 복사하다
  banned: smoke=담배를 피우다; take pictures=사진을 찍다; swim=수영을 하다; park=주차하다; run=달리다; use a phone=휴대폰을 사용하다
  timed: |
    get up=일어나다; go to bed=자다; eat {meal}={meal}+을 먹다; go {to}={to}에 가다; come home=집에 오다; start work=일을 시작하다
  clocked: get up=일어나다; go to school=학교에 가다; go to work=회사에 가다; come home=집에 오다; eat breakfast=아침을 먹다
  indoors: stay at home=집에 있다; watch a movie=영화를 보다; read {reading}={reading}+을 읽다; take a taxi=택시를 타다; rest=쉬다
  outdoors: take a walk=산책을 하다; play {sport}={sport}+을 하다; ride a bicycle=자전거를 타다; go to the park=공원에 가다; go to the beach=해변에 가다

frames:
  people: |
    110 {one} @be a {job}. = {one}+은 {job}입니다.
    20 I am a {job}. = 저는 {job}입니다.
    45 {one} @be not a {job}. = {one}+은 {job}+이 아닙니다.
    15 {group} @be *{job}. = {group}+은 {job}입니다.
    20 {one} @be also a {job}. = {one}도 {job}입니다.
    20 {one} ^be a {job}. = {one}+은 {job}+이었습니다.
    18 Are you a {job}? = {job}이십니까?
    20 Is {stranger} a {job}? = {stranger}+은 {job}입니까?
    12 I want to be a {career}. = 저는 {career}+이 되고 싶습니다.
    15 {third} wants to be a {career}. = {third}+은 {career}+이 되고 싶어 합니다.
    20 I am a {career} and {third} is a {career2}. = 저는 {career}이고 {third}+은 {career2}입니다.
    10 Yes, I am a {career}. = 네, 저는 {career}입니다.
    10 No, I am not a {job}. = 아니요, 저는 {job}+이 아닙니다.
    5 His name is {man}. = 그의 이름은 {man}입니다.
    5 Her name is {woman}. = 그녀의 이름은 {woman}입니다.
    10 My name is {name}. = 제 이름은 {name}입니다.
    10 Hello, I am {name}. = 안녕하십니까, 저는 {name}입니다.
    8 Thank you, {name}. = {name} 씨, 감사합니다.
    20 {one} @be {age} years old. = {one}+은 {age}살입니다.
    25 {who} @be from {area}. = {who}+은 {area}에서 왔습니다.
    30 {who} @live in {area}. = {who}+은 {area}에 삽니다.
    10 Do you live in {area}? = {area}에 사십니까?
    30 {who} @work at a {workplace}. = {who}+은 {workplace}에서 일합니다.
    35 {who} @be {at}. = {who}+은 {at}에 있습니다.
    15 {who} @be not {at} now. = {who}+은 지금 {at}에 없습니다.
    25 {third} is {trait}. = {third}+은 {trait}~습니다.
    25 {third} is {very} {trait}. = {third}+은 {very} {trait}~습니다.
    45 {who} @be {state}. = {who}+은 {state}~습니다.
    25 {who} @be {very} {state}. = {who}+은 {very} {state}~습니다.
    20 {who} @be {state} today. = {who}+은 오늘 {state}~습니다.
    25 {who} @be not {state}. = {who}+은 {state}~지 않습니다.
    20 {who} ^be {state} yesterday. = {who}+은 어제 {state}~었습니다.
    6 Are you {state}? = {state}~으십니까?
    20 I love {company}. = 저는 {company}+을 사랑합니다.
    12 {who} @know {name}. = {who}+은 {name} 씨를 압니다.
    10 I am waiting for {company}. = 저는 {company}+을 기다리고 있습니다.
    20 I gave {present} to my {peer}. = 저는 {peer}에게 {present}+을 주었습니다.
    15 I called my {peer} {before}. = 저는 {before} {peer}에게 전화했습니다.
    15 I will meet {company} {later}. = 저는 {later} {company}+을 만날 것입니다.
    10 I have a {sibling}. = 저는 {sibling}+이 있습니다.
    8 I have {count} *{sibling}. = 저는 {sibling}+이 {count} 명 있습니다.
    8 This is my {peer}. = 이 사람은 제 {peer}입니다.
    10 {name} is my friend. = {name} 씨는 제 친구입니다.
    8 He is a good {career}. = 그는 좋은 {career}입니다.
    8 She is a good {job}. = 그녀는 좋은 {job}입니다.
    15 You are a {job}. = 당신은 {job}입니다.
  elders: |
    30 {elder} is a {career}. = {elder}+은 {career}이십니다.
    25 {elder} likes {liked}. = {elder}+은 {liked}+을 좋아하십니다.
    12 {elder} lives in {area}. = {elder}+은 {area}에 사십니다.
    12 {elder} works at a {workplace}. = {elder}+은 {workplace}에서 일하십니다.
    12 {elder} is at the {place}. = {elder}+은 {place}에 계십니다.
    4 {elder} is at home. = {elder}+은 집에 계십니다.
    10 {elder} is {very} {trait}. = {elder}+은 {very} {trait}~으십니다.
    20 {elder} @{routine} {usually}. = {elder}+은 {usually} {routine}~으십니다.
    20 {elder} ^{plan} {before}. = {elder}+은 {before} {plan}~으셨습니다.
    15 {elder} is %{act}. = {elder}+은 {act}~고 계십니다.
  likes and belongings: |
    125 {who} @like {liked}. = {who}+은 {liked}+을 좋아합니다.
    50 {who} @do not like {liked}. = {who}+은 {liked}+을 좋아하지 않습니다.
    25 {who} @love {liked}. = {who}+은 {liked}+을 아주 좋아합니다.
    15 {who} @hate {liked}. = {who}+은 {liked}+을 싫어합니다.
    30 Do you like {liked}? = {liked}+을 좋아하십니까?
    15 Does {stranger} like {liked}? = {stranger}+은 {liked}+을 좋아합니까?
    15 {who} @like {food} and {drink}. = {who}+은 {food}+과 {drink}+을 좋아합니다.
    15 I like {drink}, but {third} likes {drink2}. = 저는 {drink}+을 좋아하지만 {third}+은 {drink2}+을 좋아합니다.
    15 {who} @like {sport} more than {sport2}. = {who}+은 {sport2}보다 {sport}+을 더 좋아합니다.
    30 {who} @like to {leisure}. = {who}+은 {leisure}~는 것을 좋아합니다.
    25 {who} @like %{leisure}. = {who}+은 {leisure}~는 것을 좋아합니다.
    15 My hobby is %{leisure}. = 제 취미는 {leisure}~는 것입니다.
    10 My favorite food is {dish}. = 제가 가장 좋아하는 음식은 {dish}입니다.
    6 My favorite color is {color}. = 제가 가장 좋아하는 색은 {color}입니다.
    35 {one} @have a {owned}. = {one}+은 {owned}+이 있습니다.
    15 {who} @have a {pet}. = {who}+은 {pet}+이 있습니다.
    20 {who} @have {lack}. = {who}+은 {lack}+이 있습니다.
    25 {who} @do not have a {owned}. = {who}+은 {owned}+이 없습니다.
    12 {who} @do not have {lack}. = {who}+은 {lack}+이 없습니다.
    15 Do you have a {owned}? = {owned}+이 있으십니까?
    15 {one} @have {count} *{pet}. = {one}+은 {pet}+이 {count} 마리 있습니다.
    35 {who} @need {need}. = {who}+은 {need}+이 필요합니다.
    10 Do you need {need}? = {need}+이 필요하십니까?
    20 {who} @want a {kind} {goods}. = {who}+은 {kind} {goods}+을 원합니다.
    15 {who} @want {drink}. = {who}+은 {drink}+을 원합니다.
    25 This is a {goods}. = 이것은 {goods}입니다.
    20 This is my {small}. = 이것은 제 {small}입니다.
    15 That is a {goods}. = 저것은 {goods}입니다.
    12 It is a {goods}. = 그것은 {goods}입니다.
    12 That is not my {small}. = 저것은 제 {small}+이 아닙니다.
    12 Is this your {small}? = 이것은 당신의 {small}입니까?
    10 I lost my {small}. = 저는 {small}+을 잃어버렸습니다.
    10 I am looking for my {small}. = 저는 {small}+을 찾고 있습니다.
  everyday actions: |
    18 {she_or_he} reads {reading} {spot}. = {she_or_he}+은 {spot}에서 {reading}+을 읽습니다.
    10 {she_or_he} reads {reading} {usually}. = {she_or_he}+은 {usually} {reading}+을 읽습니다.
    10 {who} @read a book at the library. = {who}+은 도서관에서 책을 읽습니다.
    40 {she_or_he} @{act}. = {she_or_he}+은 {act}~습니다.
    110 {who} @{act}. = {who}+은 {act}~습니다.
    55 {who} @{located}. = {who}+은 {located}~습니다.
    90 {who} @{act} {usually}. = {who}+은 {usually} {act}~습니다.
    30 {who} {often} @{act}. = {who}+은 {often} {act}~습니다.
    10 {who} always @drink {soft}. = {who}+은 항상 {soft}+을 마십니다.
    50 {who} @do not {avoided}. = {who}+은 {avoided}~지 않습니다.
    80 {who} @be %{act}. = {who}+은 {act}~고 있습니다.
    25 {who} @be %{act} now. = {who}+은 지금 {act}~고 있습니다.
    45 {who} ^{plan}. = {who}+은 {plan}~었습니다.
    100 {who} ^{plan} {before}. = {who}+은 {before} {plan}~었습니다.
    30 {who} did not {plan} {before}. = {who}+은 {before} {plan}~지 않았습니다.
    30 {who} will {plan}. = {who}+은 {plan}~을 것입니다.
    85 {who} will {plan} {later}. = {who}+은 {later} {plan}~을 것입니다.
    25 {who} will not {plan} {later}. = {who}+은 {later} {plan}~지 않을 것입니다.
    30 Do you {act} {usually}? = {usually} {act}~으십니까?
    30 Did you {leisure} {before}? = {before} {leisure}~으셨습니까?
    15 Are you %{act}? = {act}~고 계십니까?
    60 {me} want to {wish}. = {me}+은 {wish}~고 싶습니다.
    30 {third} wants to {wish}. = {third}+은 {wish}~고 싶어 합니다.
    25 {me} do not want to {wish}. = {me}+은 {wish}~고 싶지 않습니다.
    25 Do you want to {wish}? = {wish}~고 싶으십니까?
    40 {who} can {skill}. = {who}+은 {skill}~을 수 있습니다.
    30 {who} cannot {skill}. = {who}+은 {skill}~을 수 없습니다.
    18 Can you {skill}? = {skill}~을 수 있으십니까?
    30 {who} @have to {duty}. = {who}+은 {duty}~어야 합니다.
    25 {who} must {task} {later}. = {who}+은 {later} {task}~어야 합니다.
    20 {me} need to {duty}. = {me}+은 {duty}~어야 합니다.
    25 Let's {leisure} together. = 함께 {leisure}~읍시다.
    15 Let's go {to}. = {to}에 갑시다.
    30 I ^{leisure} with {company}. = 저는 {company}+과 함께 {leisure}~었습니다.
    25 {who} @{clocked} at {early} o'clock. = {who}+은 {early}시에 {clocked}~습니다.
    12 {who} @{clocked} at {early}:{minute}. = {who}+은 {early}시 {minute}분에 {clocked}~습니다.
    10 {who} @go to bed at {late}. = {who}+은 {late}시에 잡니다.
    12 What time do you {timed}? = 몇 시에 {timed}~으십니까?
    15 Where do you {leisure}? = 어디에서 {leisure}~으십니까?
    15 When did you {trip}? = 언제 {trip}~으셨습니까?
    10 Why do you study {study}? = 왜 {study}+을 공부하십니까?
  food and shopping: |
    15 {who} @eat {meal} at home. = {who}+은 집에서 {meal}+을 먹습니다.
    10 {who} @be making {meal}. = {who}+은 {meal}+을 만들고 있습니다.
    20 {who} ^eat {dish} for {meal}. = {who}+은 {meal}+으로 {dish}+을 먹었습니다.
    15 The {dish} is delicious. = {dish}+이 맛있습니다.
    15 This {dish} is {very} delicious. = 이 {dish}+은 {very} 맛있습니다.
    10 The {dish} was delicious. = {dish}+이 맛있었습니다.
    10 This {spicy} is {very} spicy. = 이 {spicy}+은 {very} 맵습니다.
    20 Please give me {food}. = {food}+을 주십시오.
    7 Please give me some {drink}. = {drink}+을 좀 주십시오.
    5 A cup of {soft}, please. = {soft} 한 잔 주십시오.
    7 Would you like some {drink}? = {drink}+을 좀 드시겠습니까?
    25 {who} ^buy {count} *{piece}. = {who}+은 {piece} {count} 개를 샀습니다.
    25 {who} ^buy a {kind} {goods}. = {who}+은 {kind} {goods}+을 샀습니다.
    20 {one} ^buy a {color} {colored}. = {one}+은 {color} {colored}+을 샀습니다.
    25 My {colored} is {color}. = 제 {colored}+은 {color}입니다.
    15 She is wearing a {color} {clothing}. = 그녀는 {color} {clothing}+을 입고 있습니다.
    25 How much is this {goods}? = 이 {goods}+은 얼마입니까?
    25 This {cheap} is {price} won. = 이 {cheap}+은 {price}원입니다.
    14 This {portable} is {weight}. = 이 {portable}+은 {weight}~습니다.
    10 My {portable} is {very} {weight}. = 제 {portable}+은 {very} {weight}~습니다.
    8 This {colored} is pretty. = 이 {colored}+은 예쁩니다.
    30 This {goods} is {quality}. = 이 {goods}+은 {quality}~습니다.
    25 The {goods} is {very} {quality}. = {goods}+이 {very} {quality}~습니다.
    25 This {goods} is too {flaw}. = 이 {goods}+은 너무 {flaw}~습니다.
    20 That {goods} is not {flaw}. = 저 {goods}+은 {flaw}~지 않습니다.
    25 This {goods} is {more} than that one. = 이 {goods}+은 저것보다 더 {more}~습니다.
    15 Please show me that {goods}. = 저 {goods}+을 보여 주십시오.
    12 Where can I buy a {goods}? = 어디에서 {goods}+을 살 수 있습니까?
  places and travel: |
    18 Where is the {landmark}? = {landmark}+은 어디에 있습니까?
    5 Where is the {facility}? = {facility}+은 어디에 있습니까?
    14 Where is my {small}? = 제 {small}+은 어디에 있습니까?
    5 Excuse me, where is the {facility}? = 실례합니다, {facility}+은 어디에 있습니까?
    5 I am looking for the {facility}. = 저는 {facility}+을 찾고 있습니다.
    5 The {facility} is over there. = {facility}+은 저쪽에 있습니다.
    12 Where is {third}? = {third}+은 어디에 있습니까?
    12 Excuse me, where is the {landmark}? = 실례합니다, {landmark}+은 어디에 있습니까?
    12 Where is the nearest {place}? = 가장 가까운 {place}+은 어디에 있습니까?
    32 The {landmark} is {beside} the {landmark2}. = {landmark}+은 {landmark2} {beside}에 있습니다.
    15 Is there a {landmark} near here? = 이 근처에 {landmark}+이 있습니까?
    12 The {landmark} is far from here. = {landmark}+은 여기에서 멉니다.
    24 The {facility} is on the {floor} floor. = {facility}+은 {floor}층에 있습니다.
    12 How do I get to the {landmark}? = {landmark}에 어떻게 갑니까?
    40 {who} @go {to}. = {who}+은 {to}에 갑니다.
    50 {who} @go {to} by {vehicle}. = {who}+은 {vehicle}+으로 {to}에 갑니다.
    25 {who} @be going {to}. = {who}+은 {to}에 가고 있습니다.
    12 {who} @walk {to}. = {who}+은 {to}에 걸어갑니다.
    20 {who} ^go to {home_city} by {transit}. = {who}+은 {transit}+으로 {home_city}에 갔습니다.
    55 {who} will {trip} {long_later}. = {who}+은 {long_later} {trip}~을 것입니다.
    30 {who} ^{trip} {long_before}. = {who}+은 {long_before} {trip}~었습니다.
    12 Have you been to {area}? = {area}에 가 보셨습니까?
    15 The {transit} leaves at {clock}. = {transit}+은 {clock}에 출발합니다.
    15 The {transit} arrives at {clock}. = {transit}+은 {clock}에 도착합니다.
    8 Does this {transit} go to {home_city}? = 이 {transit}+은 {home_city}에 갑니까?
    15 It takes {minute} minutes by {vehicle}. = {vehicle}+으로 {minute}분 걸립니다.
    12 {area} is {very} beautiful. = {area}+은 {very} 아름답습니다.
    9 The {sight} is beautiful. = {sight}+이 아름답습니다.
    15 This {sight} is {very} beautiful. = 이 {sight}+은 {very} 아름답습니다.
    24 {who} @like the {scenery}. = {who}+은 {scenery}+을 좋아합니다.
    3 I want to see the {scenery}. = 저는 {scenery}+을 보고 싶습니다.
    3 {home_city} is a big city. = {home_city}+은 큰 도시입니다.
    12 There are many people at the {place}. = {place}에 사람이 많습니다.
    12 My room number is {door}. = 제 방 번호는 {door}입니다.
  home: |
    30 The {small} is {position} the {furniture}. = {small}+은 {furniture} {position}에 있습니다.
    12 The {pet} is {position} the {furniture}. = {pet}+은 {furniture} {position}에 있습니다.
    20 There is a {item} on the {furniture}. = {furniture} 위에 {item}+이 있습니다.
    5 There is no {furniture} in my room. = 제 방에 {furniture}+이 없습니다.
    8 There is no {grocery} in the refrigerator. = 냉장고에 {grocery}+이 없습니다.
    25 The {room} is {room_trait}. = {room}+이 {room_trait}~습니다.
    7 My house is {room_trait}. = 제 집은 {room_trait}~습니다.
    7 My room is {room_trait}. = 제 방은 {room_trait}~습니다.
    20 This {venue} is {very} {room_trait}. = 이 {venue}+은 {very} {room_trait}~습니다.
    15 The {animal} is {pet_trait}. = {animal}+이 {pet_trait}~습니다.
    12 My {pet} is {very} {pet_trait}. = 제 {pet}+은 {very} {pet_trait}~습니다.
    5 The {animal} is sleeping. = {animal}+이 자고 있습니다.
    12 {who} ^see a {animal} in the park. = {who}+은 공원에서 {animal}+을 봤습니다.
    25 Please {favor}. = {favor}~어 주십시오.
    20 Could you {favor}? = {favor}~어 주시겠습니까?
    20 Please do not {favor}. = {favor}~지 마십시오.
    20 May I {favor}? = {favor}~어도 됩니까?
    25 {who} ^{favor}. = {who}+은 {favor}~었습니다.
  time and weather: |
    9 The weather is {weather}. = 날씨가 {weather}~습니다.
    9 The weather is {weather} today. = 오늘은 날씨가 {weather}~습니다.
    15 The weather is {very} {weather} today. = 오늘은 날씨가 {very} {weather}~습니다.
    9 The weather was {weather} yesterday. = 어제는 날씨가 {weather}~었습니다.
    9 The weather will be {weather} tomorrow. = 내일은 날씨가 {weather}~을 것입니다.
    6 It is {air} today. = 오늘은 {air}~습니다.
    6 It is {air} outside. = 밖은 {air}~습니다.
    10 It is {very} {air}. = {very} {air}~습니다.
    12 How is the weather in {area}? = {area}의 날씨는 어떻습니까?
    12 It will {falls} {later}. = {later} {falls}~을 것입니다.
    12 It ^{falls} {before}. = {before} {falls}~었습니다.
    10 It is %{falls} in {city}. = {city}에 {falls}~고 있습니다.
    25 It is {clock} now. = 지금은 {clock}입니다.
    7 Today is {day}. = 오늘은 {day}입니다.
    7 Tomorrow is {day}. = 내일은 {day}입니다.
    12 It is already {month}. = 벌써 {month}입니다.
    12 Her birthday is in {month}. = 그녀의 생일은 {month}입니다.
    12 The exam is in {month}. = 시험은 {month}에 있습니다.
    12 I came to Korea in {month}. = 저는 {month}에 한국에 왔습니다.
    12 My birthday is in {month}. = 제 생일은 {month}입니다.
    15 The {business} opens at {late} o'clock. = {business}+은 {late}시에 문을 엽니다.
    7 What time does the {business} close? = {business}+은 몇 시에 문을 닫습니까?
    7 See you on {day}. = {day}에 뵙겠습니다.
  school and work: |
    20 {study} is {ease}. = {study}+은 {ease}~습니다.
    15 {one} @teach {study}. = {one}+은 {study}+을 가르칩니다.
    20 {who} @be learning {language}. = {who}+은 {language}+을 배우고 있습니다.
    15 {who} @speak {language} well. = {who}+은 {language}+을 잘합니다.
    12 {who} @speak {language}. = {who}+은 {language}+을 합니다.
    5 Do you speak {language}? = {language}+을 하십니까?
    22 This {story} is {verdict}. = 이 {story}+은 {verdict}~습니다.
    22 The {story} was {very} {verdict}. = {story}+이 {very} {verdict}~었습니다.
    25 The {event} starts at {clock}. = {event}+은 {clock}에 시작합니다.
    15 The {event} ends at {clock}. = {event}+은 {clock}에 끝납니다.
    12 The meeting is in room {door}. = 회의는 {door}호에서 열립니다.
    25 {me} have a {event} {later}. = {me}+은 {later} {event}+이 있습니다.
    6 When is the {event}? = {event}+은 언제입니까?
    6 The {event} was canceled. = {event}+이 취소되었습니다.
    25 Please {task}. = {task}~어 주십시오.
    25 Please {task} by {deadline}. = {deadline}까지 {task}~어 주십시오.
    30 {who} ^{task} {before}. = {who}+은 {before} {task}~었습니다.
    25 {who} @be %{task}. = {who}+은 {task}~고 있습니다.
    20 Did you {task}? = {task}~으셨습니까?
    10 Thank you for %{task}. = {task}~어 주셔서 감사합니다.
    6 The {machine} is broken. = {machine}+이 고장 났습니다.
    6 My {machine} does not work. = 제 {machine}+이 작동하지 않습니다.
    14 {who} @use {app} at work. = {who}+은 회사에서 {app}을 사용합니다.
    10 {who} @be learning {app}. = {who}+은 {app}을 배우고 있습니다.
  safety and health: |
    4 Please wear {gear}. = {gear}+을 착용해 주십시오.
    4 You must wear {gear}. = {gear}+을 착용해야 합니다.
    20 {one} @be wearing {gear}. = {one}+은 {gear}+을 착용하고 있습니다.
    6 Do not {banned} here. = 여기에서 {banned}~지 마십시오.
    6 You must not {banned} here. = 여기에서 {banned}~으면 안 됩니다.
    6 Can I {banned} here? = 여기에서 {banned}~어도 됩니까?
    6 This {equipment} is safe. = 이 {equipment}+은 안전합니다.
    6 This {equipment} is dangerous. = 이 {equipment}+은 위험합니다.
    6 There is a problem with the {equipment}. = {equipment}에 문제가 있습니다.
    6 My {body} hurts. = 저는 {body}+이 아픕니다.
    6 His {body} hurts. = 그는 {body}+이 아픕니다.
    6 Her {body} hurts. = 그녀는 {body}+이 아픕니다.
    6 My {body} hurts a lot. = 저는 {body}+이 많이 아픕니다.
    6 My {body} does not hurt. = 저는 {body}+이 아프지 않습니다.
    6 My {body} hurt yesterday. = 저는 어제 {body}+이 아팠습니다.
    6 Does your {body} hurt? = {body}+이 아프십니까?
  two clauses: |
    25 I could not {leisure} because I was {unwell}. = 저는 {unwell}~어서 {leisure}~지 못했습니다.
    15 I went to the hospital because my {body} hurt. = 저는 {body}+이 아파서 병원에 갔습니다.
    15 I ate {food} because I was hungry. = 저는 배가 고파서 {food}+을 먹었습니다.
    20 {who} ^{outdoors} because the weather was nice. = 날씨가 좋아서 {who}+은 {outdoors}~었습니다.
    12 If it rains, {me} will {indoors}. = 비가 오면 {me}+은 {indoors}~을 것입니다.
    8 If it snows, {me} will {indoors}. = 눈이 오면 {me}+은 {indoors}~을 것입니다.
    15 If the weather is nice, {me} will {outdoors}. = 날씨가 좋으면 {me}+은 {outdoors}~을 것입니다.
    20 When I have time, I {leisure}. = 저는 시간이 있을 때 {leisure}~습니다.
    20 I am {unwell}, but I have to {task}. = 저는 {unwell}~지만 {task}~어야 합니다.
    25 {who} @{leisure} after {meal}. = {who}+은 {meal} 식사 후에 {leisure}~습니다.
    20 {who} ^{chore} and ^{leisure}. = {who}+은 {chore}~고 {leisure}~었습니다.
    15 I think {study} is {ease}. = 저는 {study}+이 {ease}~다고 생각합니다.
